"""Made-up parameter files, served from the loopback interface. No test asks for a real one."""

import hashlib
import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from scipy.io import savemat
from scipy.spatial.distance import mahalanobis

from irisassets.errors import InputError
from irisassets.quality import METRICS, Judge, Metric, brisque, measure, niqe, parameters, usable
from irisassets.quality.parameters import ParameterFile

CONTENT = b"1 2 3"
IMAGE = np.random.default_rng(0).integers(0, 256, (192, 200), np.uint8)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("IRISASSETS_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def server(monkeypatch):
    """Serves the one file that each of the metrics `first` and `second` needs."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            if server.status is None:
                self.rfile.read()  # silent until the client hangs up
                return
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(server.content)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.status, server.content = [], 200, CONTENT
        for name in ("first", "second"):
            url = f"http://127.0.0.1:{server.server_port}/{name}"
            file = ParameterFile(name, url, hashlib.sha256(CONTENT).hexdigest())
            monkeypatch.setitem(METRICS.built_in, name, Metric(lambda x, y: 0, needs=(file,)))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_missing_file_is_downloaded_once(server, folder):
    for _ in range(2):
        assert usable(["psnr", "first"]) == (["psnr", "first"], None)
    assert server.asked == ["/first"]
    assert (folder / "first").read_bytes() == CONTENT


def test_a_read_only_folder_that_holds_the_file_is_enough(server, folder, capfd):
    folder.mkdir()
    (folder / "first").write_bytes(CONTENT)
    folder.chmod(0o555)
    assert usable(["first"]) == (["first"], None)
    assert server.asked == []
    assert capfd.readouterr() == ("", "")


def test_a_damaged_file_is_reported_offline_and_replaced_online(server, folder):
    folder.mkdir()
    (folder / "first").write_bytes(CONTENT[:-1])
    assert "has the wrong SHA-256" in usable(["first"], download=False)[1]
    assert server.asked == []
    assert usable(["first"]) == (["first"], None)


@pytest.mark.parametrize(
    ("status", "content", "cause"), [(404, b"", "HTTPError"), (200, b"3", "SHA-256"), (None, b"", "Timeout")]
)
def test_a_failed_download_is_one_attempt_and_one_message(
    server, folder, monkeypatch, status, content, cause
):
    server.status, server.content = status, content
    if status is None:
        monkeypatch.setattr(parameters, "TIMEOUT", 0.3)
    left, message = usable(["first", "psnr", "second"])
    assert left == ["psnr"]
    assert all(part in message for part in ("first and second", cause, "IRISASSETS_MODELS"))
    assert "/second" not in server.asked
    assert list(folder.iterdir()) == []


def test_a_folder_that_cannot_be_made_is_a_message(server, folder):
    folder.write_text("a file in the way")
    left, message = usable(["first"])
    assert left == []
    assert str(folder) in message


def test_measuring_never_downloads(monkeypatch):
    monkeypatch.setattr(ParameterFile, "download", lambda file: pytest.fail(f"asked for {file.url}"))
    with pytest.warns(UserWarning, match="Leaving out brisque and niqe"):
        assert set(METRICS) - set(measure(IMAGE, IMAGE)) == {"brisque", "niqe"}
    with pytest.raises(InputError, match="IRISASSETS_MODELS"):
        Judge(IMAGE, ["niqe"])


@pytest.fixture
def made_up(folder, monkeypatch):
    """Puts a file in the place of one of the lab's."""

    def replace(module, name, content):
        (folder / name).write_bytes(content)
        monkeypatch.setattr(module, name, ParameterFile(name, "", hashlib.sha256(content).hexdigest()))

    folder.mkdir()
    monkeypatch.setattr(brisque, "_regressor", brisque._regressor.__wrapped__)
    monkeypatch.setattr(niqe, "_pristine", niqe._pristine.__wrapped__)
    return replace


def test_brisque_weighs_the_distances_to_its_support_vectors(made_up):
    # These ranges scale every feature to 0, so the squared distances are 1 and 9 + 16.
    ranges = "".join(f"{k} {f - 1} {f + 1}\n" for k, f in enumerate(brisque.features(IMAGE), 1))
    made_up(brisque, "RANGES", f"x\n-1 1\n{ranges}".encode())
    made_up(brisque, "MODEL", b"total_sv 2\nSV\n10 1:1 \n-20 2:3 36:-4 \n")
    assert brisque.BRISQUE.score(IMAGE) == pytest.approx(153.591 + 10 * np.exp(-0.05) - 20 * np.exp(-1.25))


def test_niqe_is_a_mahalanobis_distance_under_the_pooled_covariance(made_up):
    mean, covariance, file = np.ones(36), np.eye(36) / 100, io.BytesIO()
    savemat(file, {"mu_prisparam": mean, "cov_prisparam": covariance})
    made_up(niqe, "PRISTINE", file.getvalue())
    blocks = niqe.features(IMAGE)
    expected = mahalanobis(mean, blocks.mean(axis=0), np.linalg.pinv((covariance + np.cov(blocks.T)) / 2))
    assert niqe.NIQE.score(IMAGE) == pytest.approx(expected)
