"""`format = "exit"`: the tool reports only by how it ends on each file, so nothing is read."""

from corpora.model.measurements import Measurement
from corpora.tool.formats import Finished
from corpora.tool.tally import Tally


def read(run: Finished, tally: Tally) -> Measurement:
    return tally.measurement()
