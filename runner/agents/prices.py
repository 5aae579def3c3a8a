"""The estimated cost of a request."""

from contextlib import suppress

from runner.agents.job import Model, Tokens
from runner.spec.agent import FREE


def is_priced(model: Model) -> bool:
    return cost_of(Tokens(1, 0, 0, 1), model) is not None


def cost_of(tokens: Tokens, model: Model) -> float | None:
    """None for a model with no known price, or a reply that did not give its usage."""
    if model.prices == FREE:
        return 0.0
    if tokens.input is None or tokens.output is None:
        return None
    written, read = tokens.cache_write or 0, tokens.cache_read or 0
    if prices := model.prices:
        cached = written * prices.cache_write + read * prices.cache_read
        return (tokens.input * prices.input + cached + tokens.output * prices.output) / 1e6
    try:
        from genai_prices import Usage, calc_price
    except ImportError:
        return None
    usage = Usage(
        input_tokens=tokens.input + written + read,
        cache_write_tokens=written,
        cache_read_tokens=read,
        output_tokens=tokens.output,
    )
    if model.base_url:
        with suppress(LookupError):
            return float(calc_price(usage, model.name, provider_api_url=model.base_url).total_price)
    # Left to guess the provider, the list would give a local model the price of some host of it.
    with suppress(LookupError):
        return float(calc_price(usage, model.name, provider_id=model.api).total_price)
    return None
