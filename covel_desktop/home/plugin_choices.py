"""The purposes that plugins have been set to use. What they declare is known only to the game."""

from collections import defaultdict

from covel_desktop.home.snapshot import Home

_RUNTIME_BINDINGS = "llm.prepRuntimeBindings"


def plugin_choices(home: Home) -> dict[str, list[str]]:
    """Plugin IDs by purpose."""
    entries = home.settings.entries
    chosen = [
        (value, name.split(".")[1])
        for name, value in entries.items()
        if name.startswith("plugin.") and name.lower().endswith("slot")
    ]
    worlds = entries.get(_RUNTIME_BINDINGS)
    for world in worlds.values() if isinstance(worlds, dict) else ():
        if isinstance(world, dict):
            chosen += [(value, runtime.partition("/")[0]) for runtime, value in world.items()]
    plugins: dict[str, set[str]] = defaultdict(set)
    for purpose, plugin in chosen:
        if isinstance(purpose, str) and purpose.strip() and purpose not in home.models:
            plugins[purpose].add(plugin)
    return {purpose: sorted(names) for purpose, names in plugins.items()}
