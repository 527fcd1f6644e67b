; Agent assertions about nodes of user-defined types.

(supertag "Assertion"
  (doc "An approved claim about one field, with its evidence and the run that made it.")
  (field "node" (type "ref"))
  (field "field" (type "text") (required #t))
  (field "value" (type "blob") (required #t))               ; JSON, as is previous
  (field "previous" (type "blob"))
  (field "evidence" (type "longtext"))
  (field "run" (type "ref") (of "AgentRun"))
  (field "proposal" (type "ref") (of "Proposal"))
  (field "change" (type "ref") (of "Change"))
  (field "contradicts_owner" (type "bool"))
  (field "sides" (type "blob"))
  (field "conflict" (type "ref") (of "Conflict")))

(machine "assertion" (for "Assertion") (initial "made")
  (transition ("made" "disputed") "accepted")
  (transition "made" "disputed")
  (transition "disputed" "dismissed")
  (transition ("accepted" "disputed" "dismissed") "retracted"))

(action "evaluate-assertion"
  (doc "Accepts the assertion, or opens a Conflict and keeps the user's value if the two differ.")
  (on created "Assertion")
  (effect (transition! "assertion" (if (field "contradicts_owner") "disputed" "accepted"))
          (when (field "contradicts_owner")
            (set! "conflict" (create! "Conflict" (key (call "generate-key" "c")) (kind "assert") (proposal (field "proposal"))
                                      (title (with (field "proposal") (field "title"))) (sides (field "sides")) (created_at (now)))))))

(action "resolve-assertion"
  (on entered "conflict" "resolved")
  (guard (field-eq? "kind" "assert"))
  (effect (let ((taken (field-eq? "choice" "take_theirs")))
            (for-each (query "Assertion" (conflict self) (state "disputed"))
              (transition! "assertion" (if taken "accepted" "dismissed"))))))

(action "accept-assertion"
  (on entered "assertion" "accepted")
  (effect (let ((name (field "field")) (value (call "from-json" (field "value"))))
            (set! "previous" (call "to-json" (with (field "node") (field name))))
            (with (field "node") (set! name value)))))

(action "retract-assertion"
  (doc "Restores the previous value, unless the field has changed since the assertion.")
  (on manual "Assertion")
  (guard (not (in-state? "assertion" "retracted")))
  (effect (let ((name (field "field")) (value (call "from-json" (field "value"))))
            (when (in-state? "assertion" "accepted")
              (let ((previous (call "from-json" (field "previous"))))
                (with (field "node") (when (= (field name) value) (set! name previous))))))
          (transition! "assertion" "retracted")
          (with (field "conflict") (when (in-state? "conflict" "open") (set! "keep_mine" #t)))))
