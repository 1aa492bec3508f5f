import signal

import pytest


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    # A shell starts a background job with SIGINT ignored, and a test that waits for it would never end.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)
