"""Stands between the proxy and a server, and edits the plans that pass."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from sextant.v1.planner_pb2 import PlanResponse


class Tamperer(grpc.GenericRpcHandler):  # type: ignore[misc]
    def __init__(self, channel: grpc.Channel) -> None:
        self.edit: Callable[[PlanResponse], None] = lambda plan: None
        self._channel = channel
        self.server = grpc.server(ThreadPoolExecutor(4), [self])
        self.address = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"
        self.server.start()

    def advise(self, form: str | None, *steps: tuple[Any, ...]) -> None:
        """Each step is a form, perhaps with its cap."""

        def edit(plan: PlanResponse) -> None:
            plan.sql.query = form or plan.sql.query
            plan.ClearField("advice")
            for which, *cap in steps:
                plan.advice.steps.add(form=which, cap_seconds=sum(cap))

        self.edit = edit

    def service(self, details: grpc.HandlerCallDetails) -> grpc.RpcMethodHandler:
        def forward(request: bytes, context: grpc.ServicerContext) -> bytes:
            try:
                response: bytes = self._channel.unary_unary(details.method)(request)
            except grpc.RpcError as error:
                context.abort(error.code(), error.details())
            if not details.method.endswith("/Plan"):
                return response
            plan = PlanResponse.FromString(response)
            self.edit(plan)
            return bytes(plan.SerializeToString())

        return grpc.unary_unary_rpc_method_handler(forward)
