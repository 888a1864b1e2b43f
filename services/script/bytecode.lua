-- Finds which of its upvalues a function can assign, by reading Lua 5.4's dump of it.
-- Lua has no hook for such a write, and watching every upvalue would slow every tick.
local unpack = string.unpack

local HEADER_BYTES = 32
local OP_SETUPVAL = 10
local INTEGER, FLOAT, SHORT_STRING, LONG_STRING = 3, 19, 4, 20
local ABSOLUTE_LINE = -128

local function take(dump, format)
  local value
  value, dump.at = unpack(format, dump.bytes, dump.at)
  return value
end

local function size(dump)
  local value = 0
  repeat
    local byte = take(dump, "B")
    value = value << 7 | byte & 127
  until byte >= 128
  return value
end

local function skip_string(dump)
  local length = math.max(0, size(dump) - 1)
  dump.at = dump.at + length
end

local function list(dump, read, format)
  local items = {}
  for index = 1, size(dump) do items[index] = read(dump, format) end
  return items
end

local function skip_constant(dump)
  local tag = take(dump, "B")
  if tag == INTEGER or tag == FLOAT then dump.at = dump.at + 8 end
  if tag == SHORT_STRING or tag == LONG_STRING then skip_string(dump) end
end

-- The index of the enclosing function's upvalue, or false for one of that function's locals.
local function read_upvalue(dump)
  local in_stack, index = take(dump, "B"), take(dump, "B")
  take(dump, "B")
  return in_stack == 0 and index + 1
end

local function read_absolute_line(dump)
  size(dump)
  return size(dump)
end

local function skip_local(dump)
  skip_string(dump)
  size(dump)
  size(dump)
end

-- The line of each instruction.
local function read_lines(dump, line)
  local lines, absolute, used = list(dump, take, "b"), list(dump, read_absolute_line), 0
  for index, step in ipairs(lines) do
    if step == ABSOLUTE_LINE then
      used = used + 1
      line = absolute[used]
    else
      line = line + step
    end
    lines[index] = line
  end
  list(dump, skip_local)
  list(dump, skip_string)
  return lines
end

local function read_function(dump)
  skip_string(dump)
  local first_line = size(dump)
  size(dump)
  take(dump, "c3")
  local code = list(dump, take, "I4")
  list(dump, skip_constant)
  local upvalues, children = list(dump, read_upvalue), list(dump, read_function)
  local lines, writes = read_lines(dump, first_line), {}
  for index, instruction in ipairs(code) do
    if instruction & 127 == OP_SETUPVAL then
      writes[#writes + 1] = { upvalue = (instruction >> 16 & 255) + 1, line = lines[index] }
    end
  end
  for _, child in ipairs(children) do
    for _, write in ipairs(child.writes) do
      local upvalue = child.upvalues[write.upvalue]
      if upvalue then writes[#writes + 1] = { upvalue = upvalue, line = write.line } end
    end
  end
  return { upvalues = upvalues, writes = writes }
end

-- A list of {upvalue, line}, which covers the closures that `fn` can make.
return function(fn)
  return read_function({ bytes = string.dump(fn), at = HEADER_BYTES + 1 }).writes
end
