local Bag = {} Bag.__index = Bag
function Bag.new() return setmetatable({items = {}}, Bag) end
function Bag:add(x) table.insert(self.items, x) if #self.items > 6 then table.remove(self.items, 1) end end
return Bag
