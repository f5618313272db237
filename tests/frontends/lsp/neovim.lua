-- Run by test_neovim.py, in a project's folder: an editing session, reported as JSON.
vim.cmd("filetype on")
dofile(arg[1]) -- the set-up from docs/editors.md

local function wait(what, condition)
  assert(vim.wait(60000, condition, 20), "timed out waiting for " .. what)
end
local function open(name)
  vim.cmd.edit(name)
  wait("the server", function()
    return #vim.lsp.get_clients({ bufnr = 0 }) > 0
  end)
  return vim.api.nvim_get_current_buf()
end
local function diagnostics(buffer, count)
  wait(count .. " diagnostics", function()
    return #vim.diagnostic.get(buffer) == count
  end)
  return vim.diagnostic.get(buffer)
end

local seen = {}
open("helpers.py")
vim.api.nvim_buf_set_lines(0, 4, 5, true, { '    x = "é😀"; os.remove(path)' })
local tools = open("tools.py")
local client = vim.lsp.get_clients({ bufnr = tools })[1]
seen.encoding = client.offset_encoding

local found = diagnostics(tools, 1)[1]
seen.diagnostic = { found.code, found.lnum, found.col, found.end_col }
seen.last_step = found.user_data.lsp.relatedInformation[2].location.range.start

vim.api.nvim_win_set_cursor(0, { 4, 5 })
local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
seen.hover = client:request_sync("textDocument/hover", place, 60000).result.contents.value

wait("inlay hints", function()
  return #vim.lsp.inlay_hint.get({ bufnr = tools }) > 0
end)
seen.hint = vim.lsp.inlay_hint.get({ bufnr = tools })[1].inlay_hint.label

vim.lsp.buf.code_action({ apply = true })
diagnostics(tools, 0)
seen.fixed = vim.api.nvim_buf_get_lines(tools, 3, 4, true)[1]
io.stdout:write(vim.json.encode(seen))
