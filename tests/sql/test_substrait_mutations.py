"""Damaged plans get an answer or a clean refusal. SEXTANT_FUZZ_ROUNDS makes it run longer."""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from random import Random

import grpc
import pytest
from google.protobuf import json_format

from tests.sql.test_substrait import ANSWERS, SETUP
from tests.support.substrait import exported, from_json, messages

ROUNDS = int(os.environ.get("SEXTANT_FUZZ_ROUNDS", 3000))
TABLES, QUERIES = (Path(__file__).parent / "language.sql").read_text().split(";\n\n")
CLEAN_REFUSALS = {
    "INVALID_ARGUMENT",
    "NOT_FOUND",
    "UNIMPLEMENTED",
    "OUT_OF_RANGE",
    "RESOURCE_EXHAUSTED",
}
NUMBERS = [0, 1, 2, 3, 5, 38, 39, 255, -1, 2**31 - 1, -(2**31), 2**32 - 1, 2**63 - 1, -(2**63)]


class Mutator:
    def __init__(self, plans):
        self.random = Random(1)
        self.plans = plans
        self.parts = defaultdict(list)
        self.words = [""]
        for part in (part for plan in plans for part in messages(plan)):
            self.parts[part.DESCRIPTOR].append(part)
            self.words += [value for _, value in part.ListFields() if isinstance(value, str)]

    def next(self):
        original = self.random.choice(self.plans)
        plan = type(original)()
        plan.CopyFrom(original)
        for _ in range(self.random.randint(1, 3)):
            part = self.random.choice(list(messages(plan)))
            with suppress(ValueError, IndexError):  # out of the field's range, or nothing to take
                self.edit(part, self.random.choice(part.DESCRIPTOR.fields))
        form = self.random.random()
        data = json_format.MessageToJson(plan).encode() if form < 0.2 else plan.SerializeToString()
        return self.with_stray_byte(data) if data and self.random.random() < 0.15 else data

    def edit(self, part, field):
        choose, value = self.random.choice, getattr(part, field.name)
        if self.random.random() < 0.15:
            part.ClearField(field.name)
        elif field.message_type is not None:
            donor = choose(self.parts[field.message_type] or [None])
            target = value.add() if field.is_repeated else value
            if donor is None:
                target.SetInParent()
            else:
                target.CopyFrom(donor)
        elif field.is_repeated:
            value.insert(self.random.randint(0, len(value)), self.scalar(field))
            del value[choose([len(value), 0, -1])]
        else:
            setattr(part, field.name, self.scalar(field))

    def scalar(self, field):
        if field.enum_type is not None:
            return self.random.choice(field.enum_type.values).number
        if field.type == field.TYPE_BYTES:
            return self.random.randbytes(self.random.choice([0, 16, 16, 17]))
        if field.type == field.TYPE_BOOL:
            return self.random.random() < 0.5
        return self.random.choice(self.words if field.type == field.TYPE_STRING else NUMBERS)

    def with_stray_byte(self, data):
        at = self.random.randrange(len(data))
        return data[:at] + self.random.randbytes(1) + data[at + 1 :]


@pytest.fixture
def mutator(server):
    server.script(SETUP + TABLES)
    plans = [from_json(plan) for plan, _ in ANSWERS] * 4
    for line in QUERIES.splitlines():
        with suppress(grpc.RpcError):
            plans.append(type(plans[0]).FromString(exported(server.client, line.split(" <=> ")[0])))
    return Mutator(plans)


def test_mutated_plans_are_run_or_refused(client, mutator):
    tally = Counter()
    for _ in range(ROUNDS):
        plan = mutator.next()
        try:
            list(client.stream(plan, verify_plans="true", segments=2, timeout=20))
            tally["run"] += 1
        except grpc.RpcError as error:
            assert error.code().name in CLEAN_REFUSALS, (error.details(), plan)
            tally["located" if error.details().startswith("at plan") else "failed"] += 1
    print(tally)
    assert min(tally["run"], tally["located"]) > ROUNDS / 10
