-- Presses the keys that docs/editor.md names, and prints what they did.

local function wait(what, is_done)
  assert(vim.wait(120000, is_done, 20), what)
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "mtx", false)
end

local function marked(code)
  wait(code, function()
    local marks = vim.diagnostic.get(0)
    return #marks == 1 and marks[1].code == code
  end)
  io.write(vim.fn.expand("%:t"), " ", code, "\n")
end

local function hover()
  press("K")
  wait("hover", function() return #vim.api.nvim_list_wins() == 2 end)
  local window = vim.api.nvim_list_wins()[2]
  local text = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false), "\n")
  vim.api.nvim_win_close(window, true)
  io.write("hover ", text:match("shape +([^\n]*)"), "; ", text:match("value +([^\n]*)"), "\n")
end

-- The menus cannot be shown, so the first fix and the first completion are taken.
vim.ui.select = function(items, _, choose) choose(items[1]) end
local completed
vim.fn.complete = function(_, items) completed = items[1] and items[1].word end

for _, file in ipairs({ "a.wick", "a.tex", "a.md" }) do
  vim.cmd.edit(file)
  marked("refuted")
  vim.fn.search([[E\[]])
  hover()
  press("gra")
  marked("proved")
  io.write(vim.api.nvim_get_current_line(), "\n")
  vim.fn.search("noise")
  press("<C-]>")
  io.write("declared at ", vim.fn.expand("<cword>"), " in line ", vim.fn.line("."), "\n")
  vim.cmd([[%s/Normal/Normal(0, 2)/]])
  marked("refuted")
  vim.cmd("set nomodified")
end

vim.cmd.edit("a.wick")
function _G.wait_for_completion()
  wait("completion", function() return completed ~= nil end)
end
press("Goderive noi<C-X><C-O><Cmd>lua wait_for_completion()<CR><Esc>")
io.write("completed ", completed, "\n")
