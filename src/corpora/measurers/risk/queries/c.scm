; C and C++ share these.

(comment) @comment

(call_expression function: (_) @call)

; A cast to a number is a conversion, and new memory has no type to escape from.
(cast_expression
  type: (type_descriptor declarator: (abstract_pointer_declarator))
  value: (_) @_value (#not-match? @_value "^(\\w*alloc\\w*\\(|NULL$|0$)")) @bypass.cast
(gnu_asm_expression) @bypass.assembly
; From the operator: a pattern on the whole expression takes quadratic time in a long chain.
(["==" "!="] . (comment)* . (null) @guard.null-check)
((null) @guard.null-check . ["==" "!="])
(if_statement
  condition: (_ (unary_expression "!" argument: [(identifier) (field_expression)]) @guard.null-check))

(function_definition) @function
(translation_unit (declaration declarator: [
  (identifier) @shared
  (pointer_declarator declarator: (identifier) @shared)
  (array_declarator declarator: (identifier) @shared)
  (init_declarator declarator: [(identifier) @shared (_ declarator: (identifier) @shared)])]))
(declaration (storage_class_specifier ["static" "extern"]) declarator: [
  (identifier) @global
  (_ declarator: [(identifier) @global (_ declarator: (identifier) @global)])])
(parameter_declaration declarator: [(identifier) @local (_ (identifier) @local)])
(compound_statement (declaration declarator: [
  (identifier) @local
  (_ declarator: [(identifier) @local (_ declarator: (identifier) @local)])]))
(for_statement initializer: (declaration (init_declarator declarator: (identifier) @local)))
(assignment_expression left: (_) @write)
(update_expression argument: (_) @write)

(preproc_include path: (string_literal (string_content) @imported))
(function_definition declarator: [
  (function_declarator declarator: (identifier) @declared)
  (_ (function_declarator declarator: (identifier) @declared))])
(preproc_function_def name: (_) @declared)
