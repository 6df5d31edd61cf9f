(comment) @comment

(function_call_expression function: (_) @call)
[(member_call_expression) (nullsafe_member_call_expression) (scoped_call_expression)] @call
(object_creation_expression [(name) (qualified_name)] @call)
(attribute . (_) @annotation)
(namespace_use_declaration (namespace_use_clause (qualified_name (name) @alias .) @module !alias))
(namespace_use_declaration (namespace_use_clause (qualified_name) @module alias: (_) @alias))
(namespace_use_declaration
  (namespace_name) @module
  body: (_ (namespace_use_clause (name) @member @alias !alias)))
(namespace_use_declaration
  (namespace_name) @module
  body: (_ (namespace_use_clause . (name) @member alias: (_) @alias)))

(shell_command_expression) @danger.backticks
(exit_statement) @danger.exit
(expression_statement (name) @danger.exit (#any-of? @danger.exit "die" "exit"))
([(include_expression (variable_name) @danger.file-run-as-code)
  (include_once_expression (variable_name) @danger.file-run-as-code)
  (require_expression (variable_name) @danger.file-run-as-code)
  (require_once_expression (variable_name) @danger.file-run-as-code)])
(echo_statement (subscript_expression . (variable_name) @danger.request-echoed)
  (#any-of? @danger.request-echoed "$_GET" "$_POST" "$_REQUEST" "$_COOKIE"))

(catch_clause body: (_) @handler)
(error_suppression_expression) @bypass.suppressed-error
((comment) @bypass.type-ignore (#match? @bypass.type-ignore "@(phpstan-ignore|psalm-suppress)"))
"instanceof" @guard.type-check
; From the operator: a pattern on the whole expression takes quadratic time in a long chain.
(["==" "!=" "===" "!=="] . (comment)* . (null) @guard.null-check)
((null) @guard.null-check . ["==" "!=" "===" "!=="])
["??" "??=" "?->"] @guard.null-check
(method_declaration name: (_) @test.test-definition (#match? @test.test-definition "^test[_A-Z0-9]"))

[(function_definition) (method_declaration)] @function
(global_declaration (variable_name) @global)
(static_variable_declaration name: (_) @global)
((variable_name) @global (#match? @global "^\\$(GLOBALS|_(SESSION|SERVER|ENV|GET|POST|COOKIE))$"))
(assignment_expression left: (variable_name) @local)
(assignment_expression left: (_) @write)
(augmented_assignment_expression left: (_) @write)
(update_expression (_) @write)
([(scoped_property_access_expression) (subscript_expression . (scoped_property_access_expression))]
  @mutation.static-property . ["=" "+=" "-=" ".=" "??="])
(update_expression (scoped_property_access_expression) @mutation.static-property)

(namespace_definition name: (_) @package)
[(class_declaration name: (_) @declared) (interface_declaration name: (_) @declared)
 (trait_declaration name: (_) @declared) (enum_declaration name: (_) @declared)
 (function_definition name: (_) @declared)]
[(base_clause (_) @used) (class_interface_clause (_) @used) (use_declaration (name) @used)]
(class_constant_access_expression . (_) @used)
