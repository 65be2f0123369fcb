"""Written plans use only what the version of Substrait that they claim has.

The judges are that version's own messages and extension files, from the specification's repository.
"""

import re
import subprocess
from functools import cache

import grpc
import pytest
import yaml
from google.protobuf import descriptor_pb2, message_factory
from google.protobuf.unknown_fields import UnknownFieldSet

from tests.sql import test_functions, test_language
from tests.support import tpc
from tests.support.paths import ROOT, peer
from tests.support.substrait import exported, messages, plan_pb

STANDARD = "extension:io.substrait:functions_"
pytestmark = pytest.mark.slow
SHORT_TYPES = {
    "boolean": "bool",
    "decimal": "dec",
    "interval_day": "iday",
    "interval_year": "iyear",
    "precision_time": "pt",
    "precision_timestamp": "pts",
    "precision_timestamp_tz": "ptstz",
    "string": "str",
}
# A value of each short type, over the table of functions.sql.
VALUES = {
    "any": "i",
    "bool": "f",
    "date": "d",
    "dec": "n",
    "fp32": "r",
    "fp64": "x",
    "i16": "h",
    "i32": "i",
    "i64": "l",
    "iday": "interval '2 days'",
    "iyear": "interval '2 months'",
    "pt": "c",
    "pts": "t",
    "ptstz": "z",
    "str": "s",
}
WINDOW_FUNCTIONS = ("ntile", "first_value", "last_value", "nth_value", "lag", "lead")
FRAMES = [
    "ORDER BY i ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING",
    "ORDER BY i ROWS BETWEEN 0 PRECEDING AND UNBOUNDED FOLLOWING",
    "ORDER BY i ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING",
    "ORDER BY i ROWS $1 PRECEDING",
    "ORDER BY i RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING",
    "ORDER BY l DESC RANGE 2 PRECEDING",
    "ORDER BY n RANGE 0.5 PRECEDING",
    "ORDER BY x RANGE BETWEEN CURRENT ROW AND 1.5 FOLLOWING",
    "ORDER BY t RANGE interval '1 day' PRECEDING",
]
EACH_ENGINE = pytest.mark.parametrize("engine", ["", "datafusion"], ids=["standard", "datafusion"])


def short_type(argument):
    if "options" in argument:
        return "req"
    name = re.match(r"any|[\w!]+", argument.get("value", argument.get("type")).lower())[0]
    return SHORT_TYPES.get(name, name)


class Specification:
    def __init__(self, folder):
        describe = ["protoc", "--include_imports", "--descriptor_set_out=/dev/stdout"]
        printed = subprocess.check_output([*describe, "substrait/plan.proto"], cwd=folder / "proto")
        files = descriptor_pb2.FileDescriptorSet.FromString(printed).file
        self.plan_type = message_factory.GetMessages(files)["substrait.Plan"]
        self.overloads = {}
        for path in folder.glob("extensions/functions_*.yaml"):
            extension = yaml.load(path.read_text(), yaml.CSafeLoader)
            for kind in ("scalar", "aggregate", "window"):
                for function in extension.get(f"{kind}_functions", ()):
                    for overload in function["impls"]:
                        types = "_".join(map(short_type, overload.get("args", ())))
                        self.overloads[extension["urn"], f"{function['name']}:{types}"] = overload

    def functions(self, written):
        """The extension and the signature at each anchor."""
        plan = self.plan_type.FromString(written)
        urns = {urn.extension_urn_anchor: urn.urn for urn in plan.extension_urns}
        declared = (entry.extension_function for entry in plan.extensions)
        return {f.function_anchor: (urns[f.extension_urn_reference], f.name) for f in declared}

    def faults(self, written):
        plan = self.plan_type.FromString(written)
        functions = self.functions(written)
        for part in messages(plan):
            yield from field_faults(part)
            if hasattr(part, "function_reference"):
                yield from self.call_faults(part, *functions[part.function_reference])

    def call_faults(self, call, urn, name):
        if not urn.startswith("extension:io.substrait:"):
            return
        if (overload := self.overloads.get((urn, name))) is None:
            yield f"{urn} has no {name}"
            return
        for option in call.options:
            known = overload.get("options", {}).get(option.name, {}).get("values", ())
            # YAML reads TRUE as a boolean.
            for value in set(option.preference) - {str(each).upper() for each in known}:
                yield f"{name} has no option {option.name}={value}"
        declared = overload.get("args", ())
        if "variadic" not in overload and len(call.arguments) != len(declared):
            yield f"{name} does not take {len(call.arguments)} arguments"
        for given, argument in zip(call.arguments, declared, strict=False):
            if "options" in argument and given.enum not in argument["options"]:
                yield f"{name} has no choice {given.enum}"


def field_faults(part):
    name = part.DESCRIPTOR.full_name
    for unknown in UnknownFieldSet(part):
        yield f"{name} has no field {unknown.field_number}"
    for field, value in part.ListFields():
        if field.enum_type is not None:
            for number in value if field.is_repeated else [value]:
                if number not in field.enum_type.values_by_number:
                    yield f"{field.full_name} has no value {number}"
    if name.endswith((".Preceding", ".Following")) and part.offset <= 0:
        yield f"{name} needs a positive offset"


@pytest.fixture(scope="module")
def claimed_by():
    """Gives the specification that a plan claims to follow."""
    folder = peer("substrait")
    load = cache(Specification)

    def specification(written):
        claim = plan_pb.Plan.FromString(written).version
        return load(folder / f"{claim.major_number}.{claim.minor_number}.{claim.patch_number}")

    return specification


@pytest.fixture(scope="module")
def sample(module_server):
    module_server.script(test_functions.SETUP)
    module_server.script(test_language.SETUP)
    return module_server.client


def check(claimed_by, client, queries, engine="", *, least):
    """A query may be refused, but `least` of them must be written."""
    plans = {}
    for sql in queries:
        try:
            plans[sql] = exported(client, sql, engine)
        except grpc.RpcError as error:
            assert error.code() == grpc.StatusCode.UNIMPLEMENTED, sql
    faults = {fault: sql for sql, plan in plans.items() for fault in claimed_by(plan).faults(plan)}
    assert not faults, "\n".join(f"{fault}: {sql[:100]!r}" for fault, sql in faults.items())
    assert len(plans) >= least


def listed_overloads():
    """The function, extension and signature of each overload in the writer's table."""
    source = (ROOT / "optimizer/emit/substrait/standard_functions.cc").read_text()
    constants = dict(re.findall(r'string_view (k\w+) = "(.*)";', source))
    table = source.partition("std::to_array<Overloads>({")[2].partition("});")[0]
    rows = re.findall(r'\{"([^"]+)",\s*"(\w+)",\s*(?:"([^"]+)"|(k\w+))', table)
    assert len(rows) == table.count("{") > 0
    for functions, extension, signatures, constant in rows:
        for function in functions.split():
            for signature in (signatures or constants[constant]).split():
                yield function, extension, signature


def query_calling(function, signature):
    types = [signature[:-1]] * 2 if signature.endswith("+") else signature.split("_")
    values = [VALUES[name] for name in types]
    if function in ("like", "ilike"):
        values[1] = "'%a_b'"
    elif function == "round":
        values[1] = "1"
    over = " OVER (ORDER BY id)" if function in WINDOW_FUNCTIONS else ""
    return f'SELECT "{function}"({", ".join(values)}){over} FROM sample'


@EACH_ENGINE
@pytest.mark.parametrize("make_suite", [tpc.tpch, pytest.param(tpc.tpcds, marks=pytest.mark.slow)])
def test_tpc(claimed_by, server, make_suite, engine):
    suite = make_suite(0.01)
    server.script(suite.schema(foreign=True))
    queries = suite.queries.values()
    check(claimed_by, server.client, queries, engine, least=len(queries))


@EACH_ENGINE
def test_the_functions(claimed_by, sample, engine):
    lines = [line.removeprefix("fails ") for line in test_functions.LINES]
    queries = [f"SELECT {line} FROM sample" for line in lines]
    check(claimed_by, sample, queries, engine, least=len(queries) * (0.3 if engine else 0.9))


@EACH_ENGINE
def test_the_language(claimed_by, sample, engine):
    queries = [line.partition(" <=> ")[0] for line in test_language.QUERIES.splitlines()]
    check(claimed_by, sample, queries, engine, least=len(queries) * (0.5 if engine else 0.7))


@EACH_ENGINE
def test_window_frames(claimed_by, sample, engine):
    queries = [f"SELECT sum(i) OVER ({frame}) FROM sample" for frame in FRAMES]
    check(claimed_by, sample, queries, engine, least=3)


def test_fields_of_dates_and_the_clock(claimed_by, sample):
    fields = "year isoyear quarter month week day doy dow isodow hour minute second epoch"
    calls = [f"extract({field} FROM {value})" for field in fields.split() for value in "dtz"]
    queries = [f"SELECT {call} FROM sample" for call in (*calls, "now()", "current_date")]
    check(claimed_by, sample, queries, least=len(queries))


def test_every_listed_overload(claimed_by, sample):
    queries, unreached = [], []
    for function, extension, signature in listed_overloads():
        queries.append(query_calling(function, signature))
        plan = exported(sample, queries[-1])
        used = claimed_by(plan).functions(plan).values()
        types = {(urn, name.split(":")[1].removeprefix("req_")) for urn, name in used}
        if (STANDARD + extension, signature.removesuffix("+")) not in types:
            unreached.append(f"{function}:{signature}")
    check(claimed_by, sample, queries, least=len(queries))
    assert unreached == []
