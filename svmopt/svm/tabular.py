"""Results that show as tables in a notebook, and convert to DataFrames."""

from typing import Any


class Tabular:
    def records(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def to_frame(self) -> Any:
        import pandas

        return pandas.DataFrame(self.records())

    def _repr_html_(self) -> str:
        return str(self.to_frame().to_html(index=False, float_format="{:.8g}".format, na_rep=""))
