"""Stand-ins for an OpenAI-compatible server and for ComfyUI, on this computer."""

import json
import threading
from base64 import b64encode
from contextlib import contextmanager, suppress
from email import message_from_bytes
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from math import inf
from urllib.parse import parse_qs, urlsplit

from PIL import Image

KEY = "sk-very-secret"


@contextmanager
def serving(handler, **state):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.address = f"http://127.0.0.1:{server.server_port}"
        vars(server).update({"fault": None, "asked": [], "released": threading.Event()} | state)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ConnectionError):
            match self.server.fault:
                case "silent":
                    self.server.released.wait(30)
                case "a web page":
                    self.answer(b"<html>Hello</html>")
                case "moved":
                    self.answer(b"", 307, Location=f"{self.server.address}/elsewhere")
                case int(status):
                    said = f"No good: {self.headers['Authorization']}"
                    self.answer({"error": {"message": said}}, status)
                case _:
                    self.route(urlsplit(self.path).path)

    def do_POST(self):
        self.do_GET()

    def answer(self, content, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

    def log_message(self, *_):
        pass


class OpenAI(_Handler):
    """Says what `server.say(request)` gives. With `server.continues`, it goes on from a prefill."""

    def route(self, path):
        if path == "/v1/models":
            return self.answer({"data": [{"id": "tiny:latest"}]})
        if self.headers["Authorization"] != f"Bearer {KEY}":
            return self.answer({"error": "Invalid API key"}, 401)
        request = json.loads(self.body)
        if self.server.fault == "strict" and request.keys() & {
            "reasoning_effort",
            "response_format",
        }:
            return self.answer({"error": {"message": "Unknown parameter"}}, 400)
        if not request.get("stream"):
            prefilled = request["messages"][-1]["role"] == "assistant"
            usage = {"prompt_tokens": 20 + prefilled * (1 if self.server.continues else 6)}
            return self.answer({"choices": [{"finish_reason": "length"}], "usage": usage})
        if self.server.fault == "one context" and self.meets_another():
            return self.answer({"error": {"message": "Context size has been exceeded."}}, 500)
        self.server.asked.append(request)
        text, fault = self.server.say(request), self.server.fault
        field = "reasoning" if fault == "thinks" else "content"
        choices = [{"delta": {field: text[n : n + 3]}} for n in range(0, len(text), 3)]
        if fault != "cut":
            choices.append({"finish_reason": "length" if fault == "thinks" else "stop"})
        events = "".join(f"data: {json.dumps({'choices': [one]})}\n\n" for one in choices)
        return self.answer(events.encode(), Content_Type="text/event-stream")

    def meets_another(self):
        """The first request waits for a second, so that the two surely meet."""
        server = self.server
        try:
            server.pair.wait(0.05 if server.have_met else 30)
        except threading.BrokenBarrierError:
            server.pair.reset()
            return False
        server.have_met = True
        return True


class ComfyUI(_Handler):
    """Paints one colour, from the seed. A job takes two polls; with the fault "slow", for ever."""

    def route(self, path):
        server, query = self.server, parse_qs(urlsplit(self.path).query)
        request = json.loads(self.body) if self.body.startswith(b"{") else {}
        match self.command, *path.split("/")[1:]:
            case "GET", "models", "checkpoints":
                self.answer(server.checkpoints)
            case "GET", "object_info", kind:
                self.describe(kind)
            case "GET", "ws":
                self.send_steps()
            case "POST", "upload", "image":
                self.keep_upload()
            case "POST", "prompt":
                self.enqueue(request["prompt"])
            case "GET", "queue":
                server.polls += 1
                running = server.fault == "slow" or server.polls < 2
                running = running and server.polls < server.last_poll
                self.answer({"queue_running": [[0, "job", {}]] * running, "queue_pending": []})
            case "GET", "history", "job":
                self.answer(self.history())
            case "GET", "view":
                assert query == {"filename": ["out.png"], "type": ["temp"]}
                self.answer(b"no picture" if server.fault == "damaged" else self.picture())
            case _:
                self.obey(path, request)

    def describe(self, kind):
        inputs = {"ckpt_name": [self.server.checkpoints, {}], "text": ["STRING", {}]}
        self.answer({} if kind == "NotInstalled" else {kind: {"input": {"required": inputs}}})

    def obey(self, path, request):
        server = self.server
        if path == "/interrupt":  # the job runs to the end of its step
            server.last_poll = server.polls + 2
        if path == "/history":
            server.deleted_early = server.polls < server.last_poll
        server.told.append((path, request))
        self.answer(b"")

    def send_steps(self):
        if self.server.fault == "no websocket":
            return self.answer(b"", 404)
        key = self.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = b64encode(sha1(key.encode()).digest()).decode()
        self.protocol_version = "HTTP/1.1"
        self.answer(
            b"", 101, Upgrade="websocket", Connection="Upgrade", Sec_WebSocket_Accept=accept
        )
        self.server.queued.wait(5)
        self.server.queued.clear()
        self.wfile.write(b"\x82\x07preview")
        for kind, data in [("progress", {"value": 1, "max": 4}), ("executing", {"node": None})]:
            message = json.dumps({"type": kind, "data": data}).encode()
            self.wfile.write(bytes([0x81, len(message)]) + message)
        return self.rfile.read(1)  # until it is closed

    def keep_upload(self):
        head = f"Content-Type: {self.headers['Content-Type']}\n\n".encode()
        parts = message_from_bytes(head + self.body).get_payload()
        form = {one.get_param("name", header="content-disposition"): one for one in parts}
        name, folder = form["image"].get_filename(), form["type"].get_payload()
        picture = Image.open(BytesIO(form["image"].get_payload(decode=True)))
        self.server.files[f"{name} [{folder}]"] = picture
        self.answer({"name": name, "subfolder": "", "type": folder})

    def enqueue(self, graph):
        [loader] = nodes(graph, "CheckpointLoaderSimple").values()
        if self.server.fault == "invalid" or loader["ckpt_name"] not in self.server.checkpoints:
            errors = [{"message": "Value not in list", "details": "scheduler: 'x' not in []"}]
            failure = {"error": {"message": "Prompt outputs failed validation", "details": ""}}
            return self.answer(failure | {"node_errors": {"1": {"errors": errors}}}, 400)
        inputs = [value for node in graph.values() for value in node["inputs"].values()]
        assert all(value[0] in graph for value in inputs if isinstance(value, list))
        loaders = (node for node in graph.values() if node["class_type"].startswith("LoadImage"))
        self.server.loaded = [self.server.files[node["inputs"]["image"]] for node in loaders]
        self.server.asked.append(graph)
        self.server.polls, self.server.last_poll = 0, inf
        self.answer({"prompt_id": "job", "number": 0, "node_errors": {}})
        return self.server.queued.set()

    def history(self):
        if self.server.fault == "out of memory":
            error = {"node_type": "KSampler", "exception_message": "CUDA out of memory"}
            return {"job": {"outputs": {}, "status": {"messages": [["execution_error", error]]}}}
        if self.server.fault == "cancelled there":
            messages = [["execution_interrupted", {"node_type": "KSampler"}]]
            return {"job": {"outputs": {}, "status": {"messages": messages}}}
        shown = {"images": [{"filename": "out.png", "subfolder": "", "type": "temp"}]}
        outputs = dict.fromkeys(nodes(self.server.asked[-1], "PreviewImage"), shown)
        return {} if self.server.fault == "restarted" else {"job": {"outputs": outputs}}

    def picture(self):
        inputs = [node["inputs"] for node in self.server.asked[-1].values()]
        seed = next(one[name] for one in inputs for name in ("seed", "noise_seed") if name in one)
        sizes = ((one["width"], one["height"]) for one in inputs if "width" in one)
        size = next(sizes, None) or self.server.loaded[0].size
        Image.new("RGB", size, (seed % 256, 99, 99)).save(content := BytesIO(), "PNG")
        return content.getvalue()


def writing_server():
    pair = threading.Barrier(2)
    return serving(OpenAI, continues=True, say=lambda request: "", pair=pair, have_met=False)


def comfyui_server():
    jobs = {"polls": 0, "last_poll": inf, "queued": threading.Event()}
    checkpoints = ["fairy.safetensors", "<b>other.safetensors"]
    return serving(ComfyUI, checkpoints=checkpoints, files={}, told=[], **jobs)


def nodes(graph, kind):
    """The inputs of each node of a kind, by its id."""
    return {id_: node["inputs"] for id_, node in graph.items() if node["class_type"] == kind}
