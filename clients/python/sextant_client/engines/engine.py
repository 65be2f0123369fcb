"""What the client needs of an engine in order to run Sextant's plans on it."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Set
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import ClassVar

import pyarrow as pa
import xxhash
from sextant.v1.catalog_pb2 import Table
from sextant.v1.planner_pb2 import PlanResponse, SqlBundle

from sextant_client.answers import Answer
from sextant_client.engines.caps import Cap
from sextant_client.engines.measured_source import MeasuredSource
from sextant_client.errors import GuardError
from sextant_client.join_tree import JoinTree
from sextant_client.names import quoted
from sextant_client.queries import Description, Parameters, Query
from sextant_client.sources.source import Unreadable

_SET = re.compile(r"SET\s+([\w.]+)\s*=", re.IGNORECASE)
_UTC = re.compile(r"(Etc/)?(UTC|GMT|Z|Zulu)|[+-]00:?00", re.IGNORECASE)


@dataclass(frozen=True)
class Place:
    """The database and the schemas in which a session resolves names."""

    database: str
    search_path: tuple[str, ...]  # the schemas, as Sextant's catalog names them


class Engine(MeasuredSource):
    """An adapter for one engine's connection.

    An instance lives for one call, such as `run`, and may cache the session's state for that long.
    """

    dialect: ClassVar[str]
    # Whether the names of some result columns have to be asked of the engine. If False, Sextant can
    # always work them out.
    tells_names: ClassVar[bool] = True
    zone_setting: ClassVar[str] = "TimeZone"
    # The exceptions with which the engine rejects a query before starting it.
    refusals: tuple[type[Exception], ...]
    _place: Place | None = None

    @abstractmethod
    def relations(self, names: Set[str] | None = None) -> Iterator[Table | Unreadable]:
        """Yields all tables and views, or only those whose lower-case names are in `names`."""

    @abstractmethod
    def find_place(self) -> Place: ...

    @abstractmethod
    def describe(self, sql: str, parameters: Parameters = None) -> Description:
        """Returns the result columns of a read-only query, without running it."""

    @abstractmethod
    def join_trees(self, sql: str) -> list[JoinTree]:
        """Returns the query's join trees, as the engine's EXPLAIN shows them."""

    @abstractmethod
    def setting(self, name: str) -> str: ...

    def statement_restoring(self, setting: str) -> str:
        """Returns a statement that would restore the setting to its current value."""
        return f"SET {setting} = {text_literal(self.setting(setting))}"

    def place(self) -> Place:
        self._place = self._place or self.find_place()
        return self._place

    def forget_place(self) -> None:
        self._place = None

    def database(self) -> str:
        return self.place().database

    def takes_plans(self, *, always: bool) -> bool:
        """Whether Sextant's form can run in the session's present state, at no risk to it."""
        return True

    def can_cap(self) -> bool:
        """Whether a query can be stopped now, at no cost to the session."""
        return False

    def query_of(self, sql: str, parameters: Parameters) -> Query:
        return Query.of(sql, parameters)

    def parameters_for(self, form: str, query: Query) -> Parameters:
        """The query's values, as the driver takes them for Sextant's form."""
        return query.parameters

    def parameter_kinds(self, query: Query) -> object:
        """Everything about the parameter values that decides which types the engine gives them."""
        return [type(value) for value in query.values]

    def check_session(self, plan: PlanResponse) -> None:
        """Raises GuardError for what the guard's SQL cannot check."""
        if plan.sql.depends_on_time_zone and not _UTC.fullmatch(
            zone := self.setting(self.zone_setting)
        ):
            raise GuardError(
                f"it depends on the time zone, which is {zone} and not UTC", is_stale=False
            )

    def describe_both(self, bundle: SqlBundle, query: Query) -> tuple[Description, Description]:
        """Describes the original and Sextant's form.

        Raises GuardError if only the form is refused.
        """
        if bundle.writes:
            return Description([], []), Description([], [])
        original = self.describe(query.text, query.parameters)
        try:
            return original, self.describe(bundle.query, self.parameters_for(bundle.query, query))
        except self.refusals as error:
            raise GuardError(f"{self.profile} refused Sextant's form: {error}") from error

    def check_guard(self, bundle: SqlBundle) -> None:
        try:
            reasons = self.rows(bundle.quiet_guard or bundle.guard) if bundle.guard else []
        except Exception as error:  # each driver has its own exception classes
            if not self.may_retry(error, has_side_effects=False):
                raise
            raise GuardError(str(error)) from error
        if reasons:
            raise GuardError(reasons[0][0])

    def execute_guarded(
        self, bundle: SqlBundle, query: Query, description: Description, cap: Cap | None = None
    ) -> pa.Table:
        """Runs the guard, and the bundle's query under its settings. Raises CapError at the cap."""
        self.check_guard(bundle)
        with self.configured(bundle):
            return self.execute_form(bundle.query, query, cap)

    def execute_form(self, form: str, query: Query, cap: Cap | None) -> pa.Table:
        parameters = query.parameters if form == query.text else self.parameters_for(form, query)
        return (
            self.execute(form, parameters)
            if cap is None
            else self.execute_capped(form, parameters, cap)
        )

    def execute_capped(self, sql: str, parameters: Parameters, cap: Cap) -> pa.Table:
        """Runs a query, and raises CapError at the cap. It is called only if `can_cap` is true."""
        return self.execute(sql, parameters)

    def execute_original(
        self, sql: str, parameters: Parameters, *, has_side_effects: bool
    ) -> pa.Table:
        """Runs the query as written.

        It may have side effects even if `has_side_effects` is False, since Sextant may not have
        seen it.
        """
        return self.execute(sql, parameters)

    def may_retry(self, error: Exception, *, has_side_effects: bool) -> bool:
        """Whether the original may run after Sextant's form has failed with this error."""
        if isinstance(error, self.refusals):
            return True
        return not has_side_effects and (self.is_refused_write(error) or not self.is_final(error))

    def is_refused_write(self, error: Exception) -> bool:
        """Whether a query that ran as read-only has failed because it was about to write."""
        return False

    def is_final(self, error: Exception) -> bool:
        """Whether the error, such as a cancel or a deadlock, goes to the caller without a retry."""
        return False

    def answer(self, sql: str) -> Answer:
        return Answer.of(self.describe(sql), self.execute(sql))

    @contextmanager
    def configured(self, bundle: SqlBundle) -> Iterator[None]:
        """Applies the bundle's settings, then restores their earlier values (not the defaults).

        The bundle's own `restore` statements run only if one of its settings is not a plain SET.
        """
        names = [setting_of(statement) for statement in bundle.settings]
        restoring = [] if all(names) else list(bundle.restore)
        restoring += [self.statement_restoring(name) for name in names if name]
        with ExitStack() as undo:
            for statement in reversed(restoring):
                undo.callback(self.restore, statement)
            for statement in bundle.settings:
                self.execute(statement)
            yield

    def restore(self, statement: str) -> None:
        self.execute(statement)


def is_plain_original(bundle: SqlBundle, query: Query) -> bool:
    return bundle.query == query.text and not bundle.settings and not bundle.guard


def setting_of(statement: str) -> str | None:
    """The name in "SET name = value", or None for any other statement."""
    found = _SET.match(statement)
    return found[1] if found else None


def database_name(name: str, identity: str) -> str:
    """Builds a name such as shop@1f2e3d4c. A query may qualify a table by the part before the @."""
    return f"{name}@{xxhash.xxh32_hexdigest(identity.encode(errors='replace'))}"


def text_literal(text: str) -> str:
    return quoted(text, "'")
