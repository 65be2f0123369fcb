import pytest

from tools.include_direction import fault


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("optimizer/types/value.h", "optimizer/ir/expr.h"),
        ("optimizer/search/cost.cc", "optimizer/planner/planner.h"),
        ("optimizer/sql/statements/bind.cc", "sextant/v1/plan.pb.h"),
        ("optimizer/wire/plan_message.cc", "grpcpp/server.h"),
        ("optimizer/estimate/estimate.cc", "thread"),
        ("optimizer/ir/expr.h", "../../server/call.h"),
        ("exec/pool/executor.cc", "statsstore/sketch/merge.h"),
        ("statsstore/sketch/merge.cc", "exec/pool/executor.h"),
        ("statsstore/sketch/merge.cc", "statsstore/store/store.h"),
        ("server/backup.cc", "clients/cli/terminal.h"),
        ("server/backup.cc", "sextant/v1/query.grpc.pb.h"),
        ("server/rpc/catalog_service.cc", "server/rpc/backend.h"),
        ("server/planning/plan_call.cc", "server/statements/execute.h"),
        ("clients/advisor/workload.cc", "clients/cli/terminal.h"),
    ],
)
def test_refuses(source, header):
    assert fault(source, header)


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("optimizer/ir/expr.h", "optimizer/types/value.h"),
        ("optimizer/wire/plan_message.cc", "sextant/v1/plan.pb.h"),
        ("server/backup.cc", "exec/pool/executor.h"),
        ("clients/cli/main.cc", "server/rpc/server.h"),
        ("tests/unit/store/store_test.cc", "rocksdb/db.h"),
    ],
)
def test_allows(source, header):
    assert fault(source, header) is None
