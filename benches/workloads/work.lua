local lines, x = {}, 1
for i = 1, 50000 do
  x = (x * 1103515245 + 12345) % 2147483648
  lines[i] = string.format("%x:%5.2f:%s", x, x / 977, utf8.char(x % 2000 + 32))
end
table.sort(lines)
local text = table.concat(lines, " ")
print(#text, utf8.len(text))

local counts, words = {}, {}
for word in text:gmatch("%a+") do counts[word] = (counts[word] or 0) + 1 end
for word in pairs(counts) do words[#words + 1] = word end
table.sort(words)
print(#words, words[100], counts[words[100]])

local swapped, sum = text:upper():reverse():gsub("(%d)(%u)", "%2%1")
for i = 1, #swapped do sum = (sum * 31 + swapped:byte(i)) % 1000000007 end
local square = coroutine.wrap(function() for i = 1, 1000 do coroutine.yield(i * i) end end)
for i = 1, 1000 do sum = sum + square() end
print(sum, string.unpack("<i4s2d", string.pack("<i4s2d", -5, "abc", 1.5)))

local chunk = load("local a = 0 for i = 1, 99 do if i % 3 == 0 then goto on end a = a + i ::on:: end return a")
collectgarbage("generational")
for i = 1, 200000 do lines[i % 1000 + 1] = { i } end
print(load(string.dump(chunk))(), lines[5][1], pcall(error, "x"))
