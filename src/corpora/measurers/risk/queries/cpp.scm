(catch_clause body: (_) @handler)
(static_assert_declaration) @guard.static-assert
; A test macro with a body reads as a function that has no type.
(function_definition
  !type
  declarator: (function_declarator declarator: (identifier) @test.test-definition)
  (#match? @test.test-definition "^((TYPED_)?TEST(_[FP])?|BOOST_\\w+_TEST_CASE)$"))

(lambda_expression) @function
(declaration_list (declaration declarator: [
  (identifier) @shared
  (pointer_declarator declarator: (identifier) @shared)
  (init_declarator declarator: [(identifier) @shared (_ declarator: (identifier) @shared)])]))
(field_declaration (storage_class_specifier "static") declarator: (field_identifier) @global)
(for_range_loop declarator: [(identifier) @local (_ (identifier) @local)])

(class_specifier name: (type_identifier) @declared body: (_))
(function_definition declarator: [
  (function_declarator declarator: (field_identifier) @declared)
  (function_declarator declarator: (qualified_identifier name: (identifier) @method))
  (_ (function_declarator declarator: (qualified_identifier name: (identifier) @method)))])
(declaration type: (type_identifier) @used)
(new_expression type: (_) @used)
(base_class_clause (type_identifier) @used)
(qualified_identifier
  scope: (_) @_scope (#not-eq? @_scope "std")
  name: [(identifier) (type_identifier)] @used)
