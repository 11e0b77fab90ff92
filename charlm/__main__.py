"""`charlm` and `python -m charlm`: list the flows, or run one."""

import runpy
import sys
from pathlib import Path

from charlm import __version__
from charlm.frame.catalogue import FLOWS
from charlm.runtime.interrupts import exit_at_once_on_signals


def main() -> None:
    exit_at_once_on_signals()
    name = sys.argv[1].replace("-", "_") if len(sys.argv) > 1 else "__help"
    if name in FLOWS:
        del sys.argv[1]
        runpy.run_module(f"charlm.flows.{name}", run_name="__main__", alter_sys=True)
    elif name == "runs":
        from charlm.frame import runs

        runs.main(sys.argv[2:])
    elif name == "deployments":
        print(_deployments(), end="")
    elif name == "__version":
        print(__version__)
    elif name in ("__help", "_h", "help"):
        print(_overview())
    else:
        print(f"charlm: no flow {sys.argv[1]!r}. There are: {', '.join(FLOWS)}.", file=sys.stderr)
        sys.exit(2)


def _overview() -> str:
    flows = "\n".join(f"  {name:<17}{flow.purpose}" for name, flow in FLOWS.items())
    return (
        f"usage: charlm FLOW [options]   or   python -m flows.FLOW [options]\n\n{flows}\n\n"
        "`charlm FLOW --help` lists a flow's options.\n"
        "`charlm runs` lists what is published, and `charlm runs promote` goes back to a run.\n"
        "`charlm deployments > prefect.yaml` writes the Prefect deployments."
    )


def _deployments() -> str:
    # A wheel carries the file inside the package; a checkout has it at the top.
    files = (folder / "prefect.yaml" for folder in Path(__file__).parents[:2])
    return next(file for file in files if file.exists()).read_text("utf-8")


if __name__ == "__main__":
    main()
