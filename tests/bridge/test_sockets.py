import socket
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psutil
import pytest
import zmq

from bridge.errors import PilotseatError
from bridge.wire.peers import Peers
from bridge.wire.publishing import QUEUED_BYTES, Publisher
from bridge.wire.sockets import attach, free_endpoints, new_socket, open_socket, waiting


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix sockets")
def test_an_ipc_path_is_taken_only_from_a_process_that_has_ended():
    with tempfile.TemporaryDirectory() as folder, zmq.Context() as context:
        with socket.socket(socket.AF_UNIX) as ended:
            ended.bind(f"{folder}/in")
        with open_socket(context, zmq.SUB, f"ipc://{folder}/in", bind=True) as first:
            first.subscribe("")
            with pytest.raises(PilotseatError, match="another daemon"):
                open_socket(context, zmq.SUB, f"ipc://{folder}/in", bind=True)
            with open_socket(context, zmq.XPUB, f"ipc://{folder}/in") as sender:
                for _ in range(3000):
                    if sender.poll(10):
                        break
                    first.poll(10)  # a socket sends its subscriptions only while it is used
                assert sender.recv(zmq.NOBLOCK) == b"\x01"
        Path(folder, "notes").write_text("mine")
        with pytest.raises(PilotseatError, match="File exists"):
            open_socket(context, zmq.SUB, f"ipc://{folder}/notes", bind=True)
        assert Path(folder, "notes").read_text() == "mine"


def test_a_subscriber_that_stops_reading_is_cut_off_and_the_others_miss_nothing():
    endpoint, size = free_endpoints()[0], 2**20
    with (
        zmq.Context() as context,
        new_socket(context, zmq.XPUB, endpoint, keys=None) as out,
        closing(Peers(out)) as peers,
        open_socket(context, zmq.SUB, endpoint, read_ahead=1) as frozen,
        open_socket(context, zmq.SUB, endpoint) as healthy,
    ):
        publisher = Publisher(out, peers)
        attach(out, endpoint, bind=True)
        out.rcvtimeo = healthy.rcvtimeo = 30_000
        frozen.subscribe("b"), healthy.subscribe("big")
        out.recv(), out.recv()
        before, cut_off = psutil.Process().memory_info().rss, 0
        for number in range(250):
            cut_off += publisher.send(b"big", bytes([number]) * size)
            assert healthy.recv_multipart()[1][0] == number
        assert cut_off >= 1
        assert psutil.Process().memory_info().rss - before < 3 * QUEUED_BYTES


def test_the_surplus_frames_of_a_message_are_not_copied():
    with zmq.Context() as context, context.socket(zmq.PAIR) as one, context.socket(zmq.PAIR) as other:
        one.bind("inproc://frames"), other.connect("inproc://frames")
        one.send_multipart([b"traffic", *[b"x" * 1000] * 50, b"last"])
        one.send_multipart([b"reset", b"body"])
        assert list(waiting(other)) == [[b"traffic", b"", b"last"], [b"reset", b"body"]]
