"""Any command as a measurer. It runs in a disposable copy, and a failed run is never a result."""
