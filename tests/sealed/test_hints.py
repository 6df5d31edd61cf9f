"""Which failures are put down to the sandbox's lack of a network."""

import pytest

from corpora.errors import ToolError
from tests.support.tools import python

pytestmark = pytest.mark.usefixtures("landlock")


@pytest.mark.parametrize(
    ("printed", "is_network"),
    [
        ("ModuleNotFoundError: No module named 'pytest'", False),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'a'", False),
        ("error: name resolution failed for `x`", False),
        ("cannot import name 'getaddrinfo' from 'socket'", False),
        ("the graph is not connected", False),
        ("a bare except is not permitted", False),
        ("Error: getaddrinfo ENOTFOUND example.invalid", True),
        ("socket.gaierror: [Errno -3] Temporary failure in name resolution", True),
        ("Error: connect EACCES 192.0.2.1:443", True),
        ("Failed to establish a new connection: [Errno 13] Permission denied", True),
        ("curl: (7) Couldn't connect to server", True),
    ],
)
def test_only_a_refused_connection_gets_the_hint(said, printed, is_network):
    with pytest.raises(ToolError) as raised:
        said(python("import sys; sys.exit(sys.argv[1])", printed))
    assert ("sandbox.network" in str(raised.value)) == is_network
