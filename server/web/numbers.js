// How a column's values are written.

const fixed = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const small = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const isNumber = (value) => typeof value === "number" || typeof value === "bigint";

export const areNumbers = (values) => values.some(isNumber) && values.every((value) => value === null || isNumber(value));

/** Two decimals, as in an answer's text. A column of whole numbers may be years or ids, and is left as it is. */
export function writerFor(values) {
  const fractions = values.some((value) => typeof value === "number" && !Number.isInteger(value));
  return (value) => {
    if (value === null) return "–";
    if (!fractions || typeof value !== "number") return String(value);
    return (value && Math.abs(value) < 0.1 ? small : fixed).format(value);
  };
}
