"""A basket of goods. Prices come from shop/prices.py."""

from shop.prices import unit_price


class Basket:
    def __init__(self):
        self.items = []

    def grand_total(self):
        return sum(unit_price(item) for item in self.items)  # Rounding is in docs/rounding.md
