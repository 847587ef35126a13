import numpy as np
import pytest

from facefit.app.export_drawing import OverlayDrawing
from facefit.core.media.opening import SourceSpec
from facefit.core.outputs.csv_file import CsvOutput
from facefit.core.pipeline.export import Export, run_export
from facefit.core.support.monitor import Monitor
from facefit.core.tracking.settings import Settings


@pytest.fixture
def export(model, tmp_path):
    """Export a video, and give its CSV file's rows."""

    def run(video, *outputs, settings=None, **options):
        outputs = CsvOutput(tmp_path / "rows.csv"), *outputs
        spec, settings = SourceSpec(str(video)), settings or Settings()
        report = run_export(
            Export(spec, model, settings, outputs, OverlayDrawing(()), **options), Monitor()
        )
        assert not report.problems
        return np.genfromtxt(tmp_path / "rows.csv", delimiter=",", names=True)

    return run
