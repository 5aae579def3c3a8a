from shop.basket import Basket


def ring_up(items):
    basket = Basket()
    basket.items = items
    return basket.grand_total()
