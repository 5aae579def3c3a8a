"""Keeps what a result folder costs under `--max-spend`."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from runner.agents.job import Model
from runner.errors import CellError, NotAvailableError
from runner.spec.agent import FREE, VENDOR_URLS, Agent
from runner.store.records import Run
from runner.transport.loopback import is_loopback


class SpendLimit:
    """The cap covers every run on the folder since the last `--fresh`, so that resuming cannot spend it again."""

    def __init__(self, cap: float | None, runs: Sequence[Run], record: Callable[[float], None]) -> None:
        since = max((number for number, run in enumerate(runs) if run.fresh), default=0)
        self.cap = cap
        self.spent = sum(run.spent_usd for run in runs[since:])
        self._record = record
        self._unmetered: set[Model] = set()

    def spend(self, usd: float) -> None:
        self.spent += usd
        self._record(usd)

    def note_cost(self, model: Model, usd: float | None) -> None:
        """A whole run's cost. Once one is unknown, no other may start under the cap."""
        if usd is None:
            self._unmetered.add(model)

    def left(self, model: Model) -> float | None:
        """None for a model that the cap does not concern: a free one, or an unpriced one on this machine."""
        from runner.agents.session import is_priced

        if self.cap is None or model.prices == FREE or not is_priced(model):
            return None
        if model in self._unmetered:
            raise CellError(
                f"the endpoint of {model.name} reports no usage, so --max-spend cannot hold; "
                'if it costs nothing, give "prices" of zero'
            )
        return max(self.cap - self.spent, 0.0)

    def check(self, agent: Agent | None) -> None:
        """Raises NotAvailableError unless the scenario's driver, model and judge can all be used."""
        if agent:
            for name in (agent.model, *([agent.judge.model] if agent.judge else [])):
                self.allow(agent, name)

    def allow(self, agent: Agent, name: str) -> Model:
        """The model of that name on the scenario's endpoint. Raises NotAvailableError if it may not be used."""
        key_variable = f"{agent.api.upper()}_API_KEY"
        prices = agent.prices if name == agent.model or agent.prices == FREE else None
        model = Model(
            agent.driver, name, agent.api, agent.base_url, os.environ.get(key_variable) or None, prices
        )
        if prices == FREE and _host(agent.base_url) in ("", *map(_host, VENDOR_URLS.values())):
            raise NotAvailableError(
                'its prices are zero, but the vendor charges; give "base_url", or remove "prices"'
            )
        if prices != FREE and self.cap is None:
            raise NotAvailableError("it would spend money, and --max-spend is not given")
        from runner.agents.session import driver_version, is_priced

        driver_version(agent.driver)
        if prices != FREE and is_priced(model) and not model.key:
            raise NotAvailableError(f"there is no API key in {key_variable}")
        if not is_priced(model) and not is_loopback(agent.base_url):
            raise NotAvailableError(
                f'no price is known for {name}, so --max-spend cannot hold; give "prices"'
            )
        return model


def _host(url: str | None) -> str:
    with suppress(ValueError):
        return urlsplit(url or "").hostname or ""
    return ""
