"""The tables that random exchanges work on, and two fixed exchanges: one refills them, and one lists every row."""
from random import Random

from tree import (WORLD, Aggregate, Binary, Call, Count, Emit, Entity, Exchange, Expr, Field, For, If, Let, Lookup,
                  Model, Spawn, Step, Stored, Try)

GUILD_CODES = 6
NUMBERS = {"Guild": ["gold"], "Actor": ["gold", "stock.grain", "stock.coal"], "Item": ["gold"]}


def entities(draw: Random) -> list[Entity]:
    """Whether each required link cascades is drawn."""

    def link(entity: str, rows: int) -> Stored:
        return Stored("link", entity, Lookup(entity, Binary("id", "%", rows)), cascade=draw.random() < 0.6)

    def number(modulus: int) -> Stored:
        return Stored("state", "int", Binary(Binary("id", "*", 5), "%", modulus))

    def total(rows: str, name: str) -> Expr:
        return Aggregate("sum", "each", rows, Binary(Field("each", name), "*", Binary(Field("each", "id"), "+", 1)))

    guild = Entity(
        "Guild", 3, {"code": Stored("key", "int", "id"), "gold": number(12)},
        many={"actors": ("Actor", "guild")},
        computed={"wealth": Binary("gold", "+", total("actors", "gold")),
                  "leader": Aggregate("best", "each", "actors", Field("each", "gold"))},
        invariants=[Binary("gold", "<=", 20)])
    actor = Entity(
        "Actor", 8,
        {"guild": link("Guild", 3), "friend": Stored("link", "Actor?", "none"), "gold": number(11),
         "stock": Stored("state", "int[Good]", 6)},
        many={"items": ("Item", "owner"), "fans": ("Actor", "friend")},
        computed={"wealth": Binary(total("items", "gold"), "+", Field("guild", "wealth"))},
        invariants=[Binary("gold", "<=", 18), Binary(Binary("friend", "!=", "none"), "or", Binary("gold", "<=", 12))])
    item = Entity(
        "Item", 6, {"owner": link("Actor", 5), "maker": link("Actor", 3), "gold": number(7)},
        computed={"wealth": Binary("gold", "+", Field("maker", "gold"))},
        edges={"gold": Binary(Binary("gold", "+", Field("owner", "gold")), "%", 9)})
    world = Entity(
        WORLD, 1, {"bank": Stored("state", "int", 30), "champion": Stored("link", "Actor?", "none")},
        computed={f"all_{name.lower()}s": total(name, "wealth") for name in NUMBERS},
        edges={"bank": Binary(Binary("bank", "//", 2), "+", 10)})
    return [guild, actor, item, world]


def refill() -> list[Exchange]:
    def first(name: str, entity: str, sign: int) -> Step:
        return Let(name, Aggregate("best", "each", entity, Binary(Field("each", "id"), "*", sign)), checked=True)

    births: dict[str, tuple[int, list[Step]]] = {
        "Guild": (2, [Spawn("born", "Guild", {"code": Binary("tick", "%", GUILD_CODES)})]),
        "Actor": (6, [first("guild", "Guild", 1), Spawn("born", "Actor", {"guild": "guild"})]),
        "Item": (4, [first("old", "Actor", -1), first("young", "Actor", 1),
                     Spawn("born", "Item", {"owner": "young", "maker": "old"})]),
    }
    parts = [Exchange(f"refill_{entity.lower()}s", {}, [("", If(Binary(Count(entity), "<", least), steps))])
             for entity, (least, steps) in births.items()]
    return [*parts, Exchange("refill", {}, [("", Try(Call(part.name, []), [])) for part in parts])]


def base_model(draw: Random) -> Model:
    def of(name: str) -> Expr:
        return Field("each", name)

    listed: dict[str, dict[str, tuple[str, Expr]]] = {
        "Guild": {"code": ("int", of("code"))},
        "Actor": {"guild": ("int", Field(of("guild"), "id")), "friend": ("Actor?", of("friend")),
                  "grain": ("int", of("stock.grain")), "coal": ("int", of("stock.coal"))},
        "Item": {"owner": ("Actor", of("owner")), "maker": ("Actor", of("maker"))},
    }
    records = {"Note": {"tag": "int", "number": "int", "who": "Actor"}, "Bank": {"gold": "int", "champion": "Actor?"}}
    steps: list[Step] = [Emit("Bank", {"gold": "bank", "champion": "champion"})]
    for entity, own in listed.items():
        fields = {"row": ("int", of("id")), "gold": ("int", of("gold")), **own}
        records[f"{entity}Row"] = {name: kind for name, (kind, _) in fields.items()}
        steps.append(For("each", entity, [Emit(f"{entity}Row", {name: value for name, (_, value) in fields.items()})]))
    exchanges = [*refill(), Exchange("census", {}, [("", step) for step in steps])]
    return Model(records, {each.name: each for each in entities(draw)}, {each.name: each for each in exchanges})
