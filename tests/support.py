from importlib import import_module
from pathlib import Path

from flows.frame.definition import Definition


def build_flow(flow, **options):
    module = import_module(f"flows.{flow}")
    values = {name: str(v) if isinstance(v, Path) else v for name, v in options.items()}
    return Definition(flow, module.Options, module.build).run(module.Options.parse(**values)).run
