[(line_comment) (block_comment) (shebang)] @comment
((attribute_item) @tests (#match? @tests "^#\\[(cfg\\((all\\()?test\\b|(\\w+::)?test\\b)"))

(call_expression function: (_) @call)
(macro_invocation macro: (_) @call)
(attribute . [(identifier) (scoped_identifier)] @annotation)
(use_declaration argument: (_) @use_tree)
(use_declaration argument: (use_wildcard (_) @wildcard))

(unsafe_block) @bypass.unsafe-code
(impl_item "unsafe" @bypass.unsafe-code)
(function_modifiers "unsafe" @bypass.unsafe-code)
; A cast to a number is a conversion, and escapes nothing.
(type_cast_expression type: (pointer_type)) @bypass.pointer-cast
; A parser's own `expect` takes a token, and the standard one a message.
(call_expression
  function: (field_expression field: (_) @bypass.expect (#eq? @bypass.expect "expect"))
  arguments: (arguments . [(string_literal) (reference_expression)]))
(let_declaration pattern: "_" value: (call_expression)) @bypass.discarded-result
(expression_statement
  (call_expression function: (field_expression field: (_) @bypass.discarded-result))
  (#eq? @bypass.discarded-result "ok"))
(match_arm pattern: (_) @_pattern value: [(block) (unit_expression)] @handler
  (#match? @_pattern "^Err\\("))
(match_arm pattern: (_) @guard.error-handler value: (_) @_value
  (#match? @guard.error-handler "^Err\\(") (#not-match? @_value "^(\\{|\\(\\))"))
(try_expression "?" @guard.error-passed-on)
(let_condition pattern: (tuple_struct_pattern type: (_) @guard.null-check)
  (#any-of? @guard.null-check "Some" "Ok" "Err"))
(let_declaration alternative: (_) @guard.null-check)
(match_arm pattern: (_) @guard.null-check (#eq? @guard.null-check "None"))
; Two patterns, since among tests an assertion guards nothing.
(macro_invocation macro: (_) @guard.assert (#match? @guard.assert "^(debug_)?assert"))
(macro_invocation macro: (_) @test.assert (#match? @test.assert "(^|::)(debug_|prop_)?assert"))

(function_item) @function
(static_item name: (_) @global)
(assignment_expression left: (_) @write)
(compound_assignment_expr left: (_) @write)

(use_declaration argument: (use_wildcard (_) @imported) @all)
(scoped_identifier path: [(identifier) (crate) (super)] @imported @bound)
(token_tree [(identifier) (crate) (super)] @imported @bound . "::")
(token_tree [(identifier) (crate) (super)] @token)
(source_file [
  (function_item name: (_) @declared) (struct_item name: (_) @declared)
  (enum_item name: (_) @declared) (trait_item name: (_) @declared)
  (const_item name: (_) @declared) (macro_definition name: (_) @declared)])
(struct_expression name: (_) @used)
(impl_item trait: (_) @used)
