"""Reads CSV files, which have a header and may be compressed."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sextant_client.files.listing import Place
from sextant_client.files.text_types import TextSurvey, from_text

_DELIMITERS = ",;\t|"


def read_csv(places: list[Place], texts: Collection[str]) -> pa.RecordBatchReader:
    """Infers types from all the values in a first pass. The columns in `texts` stay text."""
    surveys: dict[str, TextSurvey] = {}
    for place in places:
        for batch in _texts_of(place):
            for name in batch.schema.names:
                survey = surveys.setdefault(name, TextSurvey())
                if name.lower() not in texts:
                    survey.add(batch[name])
    schema = pa.schema((name, survey.type()) for name, survey in surveys.items())

    def typed(batch: pa.RecordBatch) -> pa.RecordBatch:
        given = dict(zip(batch.schema.names, batch.columns, strict=True))
        missing = pa.nulls(len(batch), pa.string())
        return pa.record_batch(
            [from_text(given.get(each.name, missing), each.type) for each in schema], schema
        )

    return pa.RecordBatchReader.from_batches(
        schema, (typed(batch) for place in places for batch in _texts_of(place))
    )


def _texts_of(place: Place) -> Iterator[pa.RecordBatch]:
    """An empty field is NULL unless it is quoted. The first batch has no rows."""
    with place.filesystem.open_input_stream(place.path) as stream:
        header = stream.read(1 << 16).lstrip().partition(b"\n")[0].decode(errors="replace")
    delimiter = max(_DELIMITERS, key=header.count)
    parsing = pyarrow.csv.ParseOptions(
        delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=delimiter in header
    )
    with place.filesystem.open_input_stream(place.path) as stream:
        names = pyarrow.csv.open_csv(stream, parse_options=parsing).schema.names
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f'{place.address}: the header names the column "{repeated[0]}" twice')
    is_padded = len(names) > 1 and all(name.startswith(" ") for name in names[1:])
    as_text = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.string()),
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    with place.filesystem.open_input_stream(place.path) as stream:
        reader = pyarrow.csv.open_csv(stream, parse_options=parsing, convert_options=as_text)
        for batch in chain([pa.RecordBatch.from_pylist([], reader.schema)], reader):
            columns = map(pc.utf8_trim_whitespace, batch.columns) if is_padded else batch.columns
            yield pa.record_batch(list(columns), [name.strip() for name in names])
