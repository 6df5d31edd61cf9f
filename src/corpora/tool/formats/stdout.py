"""`format = "stdout"`: what a tool prints is kept whole, and compared as text."""

import hashlib
from dataclasses import replace

from corpora.model import limits
from corpora.model.measurements import Measurement, Snapshot
from corpora.model.text import counted
from corpora.tool.formats import Finished
from corpora.tool.formats.tree import masked
from corpora.tool.output import Output, Unusable
from corpora.tool.tally import Tally


def read(run: Finished, tally: Tally) -> Measurement:
    """One finding of the kind `output`, unless nothing was printed."""
    path = run.before.files[0].path if run.settings.runs_on_each_file else ""
    text = masked(_printed(run.output), tally)
    if text:
        lines = counted(text.count(b"\n") + (not text.endswith(b"\n")), "line")
        tally.add(path, 0, 0, "output", f"{lines} (sha256 {hashlib.sha256(text).hexdigest()[:12]})")
    if not tally.keep:
        return tally.measurement()
    return replace(tally.measurement(), outputs={path: Snapshot.of(None, text)} if text else {})


def _printed(output: Output) -> bytes:
    if output.size > limits.DOCUMENT_BYTES:
        raise Unusable(f"printed more than {limits.DOCUMENT_BYTES // limits.MIB} MiB to compare.")
    return output.path.read_bytes() if output.size else b""
