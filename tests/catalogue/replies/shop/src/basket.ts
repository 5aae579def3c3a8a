import { priceWithTax } from "./prices";

export class Basket {
  prices: number[] = [];
}

export function basketTotal(basket: Basket): number {
  return priceWithTax(basket.prices.reduce((sum, price) => sum + price, 0));
}
