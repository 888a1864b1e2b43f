"""Random statements that have no races.

A thread writes only its own elements, and shares values only between barriers or through atomics
whose order cannot matter. Each line can be deleted, with what is indented under it, and leave that
true, which is how fuzzing.py shrinks a program.
"""

from compute.expressions import REALS, Expressions, Scope, binary

SPOT = "// A spot for a fault."
SLOTS = 6
SPACED = ("near", "far")
_LAYOUTS = ["id + {} * n", "id + {} * n", f"id * {SLOTS} + {{}}", "({} + 1) * n - 1 - id"]
_ATOMICS = ["Add", "Min", "Max", "And", "Or", "Xor"]


def indented(lines):
    return ["    " + line for line in lines]


class Statements(Expressions):
    def __init__(self, random, types):
        super().__init__(random, types)
        self.names = 0
        self.barriers = self.chance(0.4)
        self.layouts = {type: self.pick(_LAYOUTS) for type in types}

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def own(self, type):
        return f"out_{type}[{self.layouts[type].format(self.random.randrange(2, SLOTS))}]"

    def block(self, scope, depth, **changes):
        scope = scope.inner(**changes)
        count = self.random.randint(1, 3)
        return indented(line for _ in range(count) for line in self.statement(scope, depth - 1))

    def statement(self, scope, depth):
        kinds = [self.assign] * 4 + [self.declare, self.effects, self.local, self.jump]
        if scope.returns == "void":
            kinds += [self.store] * 3 + [self.atomic, self.pointer, lambda _: [SPOT]]
            kinds += [self.regular] * 5
        if scope.together:
            kinds += [self.exchange] * 3
        if depth > 0 and self.chance(0.45):
            compound = [self.branch, self.branch, self.loop, self.loop, self.switch]
            return self.pick(compound + [self.uniform] * 4 * scope.together)(scope, depth)
        return self.pick(kinds)(scope)

    def update(self, target, type, scope):
        kind = self.pick("set set add add add bits divide shift step")
        if type == "bool":
            return f"{target} {self.pick('= = ^= |= &= +=')} {self.whole(scope)};"
        if kind == "set":
            return f"{target} = {self.of(type, scope, 3)};"
        if kind == "step":
            return self.pick(["({})++;", "({})--;", "++{};", "--{};"]).format(target)
        if type in REALS:
            return f"{target} {self.pick('+= += -= *= /=')} {self.of(type, scope)};"
        if kind == "divide":
            return f"{target} {self.pick('/= %=')} {self.divisor(scope, 1)};"
        if kind == "shift":
            return f"{target} {self.pick('<<= >>=')} {self.count(scope, 1)};"
        op = self.pick("+= -= *= ^=" if kind == "add" else "^= |= &=")
        return f"{target} {op} {self.whole(scope)};"

    def assign(self, scope):
        name, type = self.pick(scope.variables.items())
        return [self.update(name, type, scope)]

    def declare(self, scope):
        type, name, constant = self.pick(self.types), self.name("v"), self.chance(0.3)
        line = f"{'const ' * constant}{type} {name} = {self.of(type, scope, 3)};"
        (scope.values if constant else scope.variables)[name] = type
        return [line]

    def effects(self, scope):
        """Assignments inside expressions, where C says in which order they happen."""
        name, type = self.pick(scope.variables.items())
        test, value = self.condition(scope), self.of(type, scope)
        rest = self.whole(
            scope.without(name).without("hash") if name != "hash" else scope.without(name)
        )
        change = f"({name} = {value})"
        forms = [
            f"{test.at(3)} && {change};",
            f"if ({test.at(2)} || {change}) hash += 1;",
            f"{test.at(1)} ? {change} : ({name} = 1);",
            f"{change}, hash ^= {self.whole(scope)};",
            f"assign_{type}(&{name}, {value});",
            f"refer_{type}({name}, {value});",
            f"{{ auto& alias = {name}; auto value = {value}; alias = value; }}",
        ]
        if name != "hash" and type != "bool":
            forms += [f"hash += ({step} > 2) + ({rest});" for step in (f"{name}++", f"--{name}")]
        return [self.pick(forms)]

    def local(self, scope):
        if (mine := [name for name in scope.arrays if name[0] == "a"]) and self.chance(0.8):
            name = self.pick(mine)
            type, length = scope.arrays[name]
            return [self.update(f"{name}[{self.index(scope, length, 1)}]", type, scope)]
        type, name = self.pick(self.types), self.name("a")
        values = [
            f"({type}){self.of(type, scope, 1).bracketed}" for _ in range(self.random.randint(1, 3))
        ]
        if self.chance(0.3):
            row = f"{name}[{self.index(scope, 2, 1)}]"
            scope.arrays[name + "[1]"] = type, "ROWS"
            line = f"{type} {name}[2][ROWS] = {{{{1}}, {{{', '.join(values)}}}}};"
            return [line, f"{row}[{self.pick('0 1 2')}] = 1;"]
        scope.arrays[name] = type, "LOCAL"
        return [f"{type} {name}[LOCAL] = {{{', '.join(values)}}};"]

    def jump(self, scope):
        test = self.condition(scope)
        if scope.in_loop and self.chance(0.8):
            return [f"if ({test}) {self.pick('break continue')};"]
        if scope.returns != "void":
            return [f"if ({test}) return {self.of(scope.returns, scope)};"]
        rare = f"{test.at(3)} && WITHIN({self.whole(scope, 1)} , 5) == 1"
        return [
            f"if ({rare}) {{ out_unsigned[{self.layouts['unsigned'].format(0)}] = hash; return; }}"
        ]

    def store(self, scope):
        type = self.pick(self.types)
        if self.chance(0.3):
            return [f"hash = MIX(hash, {self.whole(scope, 3)});"]
        return [self.update(self.own(type), type, scope)]

    def regular(self, scope):
        """Values that are alike or evenly spaced across threads, until control flow parts them."""
        counters = [name for name in scope.values if name[0] == "k"]
        terms = [
            *SPACED,
            *counters,
            *counters,
            "id",
            "t",
            "threadIdx.x",
            "blockIdx.x",
            "n",
            "1",
            "2",
        ]
        a, b, spaced = self.pick(terms), self.pick(terms), self.pick(SPACED)
        edge = self.pick("0x7ffffffd 0xfffffffe 0x40000000")
        forms = [a, a, f"{a} + {b}", f"{a} - {b}", f"{a} * 2 + {b}", f"({a} << 2) - 3", f"~{a} + n"]
        value = self.pick([*forms, f"{a} + {edge}", f"{a} * 0x40000000 + {b}", f"{a} * {b}"])
        name, type = self.pick(scope.variables.items())
        inside = self.pick(
            [f"(unsigned)({value}) < n", f"(int)({value}) >= 0 && (int)({value}) < n"]
        )
        test = f"{value} {self.pick('< <= > >= == !=')} {self.pick([*terms, edge])}"
        stride = f"for (int j = {spaced} & 7, e = t + n / 2; j < e && j < n; j += blockDim.x + 2)"
        return [self.pick([
            f"{spaced} = {value};",
            f"{spaced} += {a};",
            f"if ({test}) {spaced} = {self.pick(terms)};",
            f"if ({inside}) {name} = in_{type}[(int)({value})];",
            f"hash = MIX(hash, {inside} ? in_int[(int)({value})] : {a});",
            f"if ({inside}) atomicAdd(&tally_int[(int)({value}) & 3], {spaced});",
            f"hash = MIX(hash, {test});",
            f"{stride} hash += in_unsigned[j] ^ j;",
        ])]  # fmt: skip

    def pointer(self, scope):
        type, name = self.pick(self.types), self.name("p")
        first, test = self.index(scope, "n", 1), self.condition(scope, 1)
        if self.chance(0.3):
            value = self.of(type, scope)
            return [f"{{ {type}* {name} = &{self.own(type)}; {name}++; {name}[-1] = {value}; }}"]
        if self.chance(0.3):
            variable, type = self.pick(scope.variables.items())
            return [f"{variable} = last_{type}(in_{type} + ({first}), {self.index(scope, 3, 1)});"]
        others = [other for other, (kind, _) in scope.arrays.items() if kind == type]
        if self.chance(0.4):
            aim = f"{test.at(1)} ? (const {type}*){self.pick(others)} : in_{type} + ({first})"
            variable = self.pick(each for each, kind in scope.variables.items() if kind == type)
            return [f"{{ const {type}* {name} = {aim}; {variable} = {name}[1]; }}"]
        scope.arrays[name] = type, 2
        return [f"const {type}* {name} = &in_{type}[{first}]; if ({test}) {name} += 1;"]

    def atomic(self, scope):
        op, type = self.pick(_ATOMICS), self.pick("int unsigned")
        value = f"({type}){self.whole(scope).bracketed}"
        # One kind to an element, since different kinds do not commute.
        at = f"{_ATOMICS.index(op) * 4} + {self.index(scope, 4, 1)}"
        match self.pick("buffer buffer shared own real"):
            case "shared" if self.barriers:
                return [f"atomic{op}(votes + {at}, (int){value});"]
            case "own":
                value = f"({type}){self.whole(scope.without('hash')).bracketed}"
                return [
                    f"hash += atomic{self.pick([op, 'Exch', 'Sub'])}(&{self.own(type)}, {value});"
                ]
            case "real" if self.reals:
                type = self.pick(self.reals)
                return [f"atomicAdd(&tally_{type}[{at}], ({type})({value} & 7));"]
        return [f"atomic{op}(&tally_{type}[{at}], {value});"]

    def exchange(self, scope):
        name, type = self.pick(scope.variables.items())
        if self.chance(0.2):
            return [f"__syncthreads(); hash += votes[{self.index(scope, 24, 1)}]; __syncthreads();"]
        other = self.pick(["THREADS - 1 - t", "(t + 1) % THREADS", self.index(scope, "THREADS", 1)])
        value = self.of(type, scope)
        if self.chance(0.3):
            return [f"{name} = swap_{type}(shared_{type}, t, {other}, {value});"]
        read = f"{name} = shared_{type}[{other}];"
        return [f"shared_{type}[t] = {value}; __syncthreads(); {read} __syncthreads();"]

    def uniform(self, scope, depth):
        """Control flow that a whole block takes together, and so may hold barriers."""
        alike = Scope(values={"given_int": "int", "blockIdx.x": "unsigned", "n": "int"})
        # With no device functions, which may read threadIdx.
        value = Expressions(self.random, self.types).whole(alike, 1).bracketed
        counter = self.name("k")
        if self.chance(0.4):
            then, otherwise = self.block(scope, depth), self.block(scope, depth)
            return [f"if ({value} & 1) {{", *then, "} else {", *otherwise, "}"]
        inner = scope.inner()
        inner.values[counter] = "int"
        body = self.block(inner, depth)
        if self.chance(0.3):
            body += indented([f"if ({counter} == 1) {self.pick('break continue')};"])
            body += self.block(inner, depth)
        return [f"for (int {counter} = 0; {counter} <= ({value} & 3); {counter}++) {{", *body, "}"]

    def branch(self, scope, depth):
        lines = [f"if ({self.condition(scope)}) {{", *self.block(scope, depth, together=False)]
        if self.chance(0.2):
            lines += [f"}} else if ({self.condition(scope)}) {{"]
            lines += self.block(scope, depth, together=False)
        if self.chance(0.5):
            lines += ["} else {", *self.block(scope, depth, together=False)]
        return [*lines, "}"]

    def loop(self, scope, depth):
        k, inner = self.name("k"), scope.inner()
        turns = self.pick(["3", "ROWS", *[binary(self.whole(scope, 1), "&", "3").bracketed] * 3])
        inner.values[k] = "int"
        body = self.block(inner, depth, in_loop=True, together=False)
        also = self.condition(inner, 1).at(3)
        head, tail = self.pick([
            (f"for (int {k} = 0; {k} < {turns}; ++{k}) {{", "}"),
            (f"for (int {k} = 0; {k} < {turns}; {k}++) {{", "}"),
            (f"for (int {k} = {turns} * 2; {k} > 0 && {also}; {k} -= 2, hash++) {{", "}"),
            (f"for (int {k} = 0;;) {{ if (++{k} > {turns}) break;", "}"),
            (f"{{ int {k} = {turns}; while ({k}-- > 0) {{", "} }"),
            (f"{{ int {k} = 0; do {{", f"}} while (++{k} < {turns}); }}"),
        ])  # fmt: skip
        return [head, *body, tail]

    def switch(self, scope, depth):
        lines = [f"switch ((int){binary(self.whole(scope, 1), '&', '3').bracketed}) {{"]
        for label in self.random.sample(["case 0", "case 1", "case ROWS", "default"], 3):
            body = self.block(scope, depth, together=False)
            lines += indented([f"{label}: {{", *body, "} break;" if self.chance(0.7) else "}"])
        return [*lines, "}"]
