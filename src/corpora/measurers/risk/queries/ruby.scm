[(comment) (uninterpreted)] @comment

((call method: (_) @_method) @call (#not-match? @_method "^require(_relative)?$"))
; With no arguments, a call reads as a variable.
([(program (identifier) @call) (body_statement (identifier) @call) (then (identifier) @call)
  (else (identifier) @call) (block_body (identifier) @call)
  (if_modifier body: (identifier) @call) (unless_modifier body: (identifier) @call)
  (binary operator: ["or" "||"] right: (identifier) @call)]
 (#any-of? @call "exit" "abort" "fork"))
(method name: (identifier) @alias)

(subshell) @danger.backticks
; Given a block, these evaluate no text.
(call
  method: (_) @danger.text-evaluated
  arguments: (argument_list . [(string) (heredoc_beginning) (identifier) (call)])
  (#any-of? @danger.text-evaluated "instance_eval" "class_eval" "module_eval"))

(rescue body: (_) @handler)
(rescue !body) @bypass.swallowed-error
(rescue_modifier handler: (nil) @bypass.swallowed-error)
(rescue_modifier handler: (_) @guard.error-handler (#not-eq? @guard.error-handler "nil"))
"&." @guard.null-check
(method name: (_) @test.test-definition (#match? @test.test-definition "^test_"))
(call
  method: (_) @test.test-definition
  arguments: (argument_list . (string))
  block: (_)
  (#any-of? @test.test-definition "it" "specify" "test" "scenario"))
(call receiver: (call method: (_) @test.expect) method: (_) @_verb
  (#any-of? @test.expect "expect" "allow") (#any-of? @_verb "to" "not_to" "to_not"))

[(method) (singleton_method)] @function
[(global_variable) (class_variable)] @global
((constant) @global (#eq? @global "ENV"))
(assignment left: (constant) @shared)
(assignment left: (_) @write)
(operator_assignment left: (_) @write)

(call
  !receiver
  method: (_) @_method (#any-of? @_method "require" "require_relative")
  arguments: (argument_list . (string . (string_content) @imported @bound .)))
(class name: [(constant) @declared (scope_resolution name: (_) @declared)])
; A module that holds only other modules and classes is a namespace, which many files open.
(module
  name: [(constant) @declared (scope_resolution name: (_) @declared)]
  body: (_ [(method) (singleton_method) (singleton_class)]))
(program (method name: (_) @declared))
(call receiver: [(constant) @used (scope_resolution name: (_) @used)])
(argument_list [(constant) @used (scope_resolution name: (_) @used)])
(superclass [(constant) @used (scope_resolution name: (_) @used)])
