"""Settings that libraries read from the environment as they load, so they must come first."""

import os


def settle_environment() -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reports to Microsoft by default
    # Left over from another project, these could share the app or open folders to the browser.
    for name in [name for name in os.environ if name.startswith("GRADIO_")]:
        del os.environ[name]
    # Linux desktops write socks://, which httpx refuses as soon as a client is made.
    for name, proxy in os.environ.items():
        if name.lower().endswith("_proxy") and proxy.startswith("socks://"):
            os.environ[name] = proxy.replace("socks", "socks5h", 1)
    # By default an idle OpenMP thread spins for milliseconds. With one core taken by a painter
    # or a browser, that starves its own team and makes the writer tens of times slower.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
