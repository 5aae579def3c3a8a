import { Basket, basketTotal } from "../../../basket";

export function ReceiptPage(basket: Basket) {
  return <p>{basketTotal(basket)}</p>;
}
