import pandas as pd
import pyarrow as pa

from durbar.experiments.storage.stacking import stack


def test_stacking_agrees_with_arrows_own_conversion():
    def labels(*values):
        return pa.array(values).dictionary_encode()

    many = [f"agent {number}" for number in range(200)]  # more than a byte of codes
    shards = [
        pa.table(
            {"id": [5, 1], "name": labels("b", None), "count": pa.array([1, 2], pa.int16()), "tag": labels("x", "y")}
        ),
        pa.table({"id": pa.array([], pa.int64())}),
        pa.table({"id": range(200), "name": labels(*many), "count": [70_000] * 200, "late": [3] * 200}),
    ]
    expected = pa.concat_tables(shards, promote_options="permissive").to_pandas()
    pd.testing.assert_frame_equal(stack(shards), expected)
    by_id = expected.sort_values("id", kind="stable", ignore_index=True)
    pd.testing.assert_frame_equal(stack(shards, "id"), by_id)
    assert list(stack([shards[0][:0]], "id").columns) == ["id", "name", "count", "tag"]
