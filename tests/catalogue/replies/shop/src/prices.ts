export function priceWithTax(net: number): number {
  return roundToCent(net * 1.2);
}

export function roundToCent(amount: number): number {
  return Math.round(amount * 100) / 100;
}
