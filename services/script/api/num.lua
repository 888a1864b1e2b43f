-- `num`, `trig` and `steer`: arithmetic that lands on the same millionth as the rules' own.
local check = require "check"
local faults = require "faults"
local msgpack = require "msgpack"

---A number, which is rounded once to millionths, or decimal text such as "1.25". A result is an
---integer if it is whole, and text if it has a fraction and is 1,000,000,000 or more in size.
---@alias Exact number|string

local num, trig, steer = {}, {}, {}

-- A function of `count` numbers. One more may follow, if it has a `default`.
local function exact(owner, name, count, default)
  local most = default and count + 1 or count
  return function(...)
    local operands = table.move({ ... }, 1, most, 1, {})
    for at = 1, most do
      if at > count and operands[at] == nil then operands[at] = default end
      if not math.type(operands[at]) and type(operands[at]) ~= "string" then
        check.refuse(operands[at], ("argument %d of %s.%s"):format(at, owner, name), "a number")
      end
    end
    local answer = msgpack.ask("exact", name, operands)
    if answer.problem then faults.raise("%s.%s: %s", owner, name, answer.problem) end
    return table.unpack(answer.values)
  end
end

---The nearest millionth, half to even.
---@param value Exact
---@return Exact
---@api num.of(value)
num.of = exact("num", "of", 1)

---Every digit, with no trailing zeros.
---@param value Exact
---@return string
---@api num.text(value)
num.text = exact("num", "text", 1)

---`a + b`, exactly: `num.add(0.1, 0.2) == 0.3`.
---@param a Exact
---@param b Exact
---@return Exact
---@api num.add(a, b)
num.add = exact("num", "add", 2)

---`a - b`, exactly.
---@param a Exact
---@param b Exact
---@return Exact
---@api num.sub(a, b)
num.sub = exact("num", "sub", 2)

---`a * b`, rounded once.
---@param a Exact
---@param b Exact
---@return Exact
---@api num.mul(a, b)
num.mul = exact("num", "mul", 2)

---`a / b`, rounded once. Dividing by zero is an error.
---@param a Exact
---@param b Exact
---@return Exact
---@api num.div(a, b)
num.div = exact("num", "div", 2)

---The remainder, which has the sign of `a`.
---@param a Exact
---@param b Exact
---@return Exact
---@api num.mod(a, b)
num.mod = exact("num", "mod", 2)

---`a * b / c`, rounded once.
---@param a Exact
---@param b Exact
---@param c Exact
---@return Exact
---@api num.mul_div(a, b, c)
num.mul_div = exact("num", "mul_div", 3)

---The square root, rounded down.
---@param value Exact
---@return Exact
---@api num.sqrt(value)
num.sqrt = exact("num", "sqrt", 1)

---The nearest whole number, half to even.
---@param value Exact
---@return integer
---@api num.round(value)
num.round = exact("num", "round", 1)

---Gives -1, 0 or 1, as `a` is under, equal to or over `b`.
---@param a Exact
---@param b Exact
---@return integer
---@api num.compare(a, b)
num.compare = exact("num", "compare", 2)

---The cosine of the nearest whole degree, from the rules' table.
---@param degrees Exact
---@return number
---@api trig.cos(degrees)
trig.cos = exact("trig", "cos", 1)

---The sine of the nearest whole degree.
---@param degrees Exact
---@return number
---@api trig.sin(degrees)
trig.sin = exact("trig", "sin", 1)

---The cosine and the sine.
---@param degrees Exact
---@return number x
---@return number y
---@api trig.direction(degrees)
trig.direction = exact("trig", "direction", 1)

---As the rules measure it: rounded down to the millionth.
---@param x Exact
---@param y Exact
---@param to_x Exact
---@param to_y Exact
---@return Exact
---@api steer.distance(x, y, to_x, to_y)
steer.distance = exact("steer", "distance", 4)

---The point at most `step` along, stopping `keep` short. It never steps back.
---@param x Exact
---@param y Exact
---@param to_x Exact
---@param to_y Exact
---@param step Exact
---@param keep? Exact
---@return Exact x
---@return Exact y
---@api steer.toward(x, y, to_x, to_y, step, keep)
steer.toward = exact("steer", "toward", 5, 0)

---0.707107, each axis's share of a diagonal step.
---@type number
---@api steer.DIAGONAL
steer.DIAGONAL = 0.707107

return { globals = { num = num, trig = trig, steer = steer } }
