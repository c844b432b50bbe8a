"""The words and signs that tables are written with, in lower case. Data only."""

TOTALS = (
    *("total", "totals", "grand total", "subtotal", "sub-total", "sub total", "sum"),
    *("summe", "gesamt", "gesamtsumme", "totale", "totaal"),
    *("合计", "总计", "小计", "共计", "总和", "汇总", "合計", "總計", "小計", "共計", "總和", "彙總"),
)

# Rows that summarise the others without adding them up.
AVERAGES = ("average", "mean", "avg", "平均", "平均值")

# What stands in a column of figures for "no value".
NIL = frozenset(
    {
        *("-", "--", "---", "–", "—", "——", "―", "−", "/", ".", "..", "...", "…", "?", "*"),
        *("n/a", "na", "n.a.", "nm", "n/m", "n.m.", "nil", "null", "none", "nan", "\\n"),
        *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"),
        *("无", "無", "暂无", "暫無", "不适用", "不適用"),
    }
)

BOOLEANS = {"true": True, "false": False}

CURRENCIES = (
    *("us$", "hk$", "nt$", "a$", "c$", "s$", "r$", "$", "¥", "€", "£", "₹", "₩"),
    *("usd", "eur", "gbp", "cny", "rmb", "jpy", "chf", "hkd", "twd", "cad", "aud"),
)
# Signs that only ever follow their number.
SUFFIXES = ("%", "‰", "元", "美元", "港元", "欧元", "歐元", "日元")
SAME_UNIT = {"元": "¥", "rmb": "¥", "cny": "¥", "美元": "$", "usd": "$", "us$": "$", "eur": "€", "gbp": "£"}

# Powers of ten. Lone letters are left out: 5m may be metres or minutes.
MAGNITUDES = {
    "千": 3,
    "万": 4,
    "萬": 4,
    "百万": 6,
    "百萬": 6,
    "千万": 7,
    "千萬": 7,
    "亿": 8,
    "億": 8,
    "thousand": 3,
    "million": 6,
    "billion": 9,
}

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
YEAR_MONTH_DAY = ("年", "月", "日号號")
AFTERNOON = ("pm", "下午")
MORNING = ("am", "上午")
