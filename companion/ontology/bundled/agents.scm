; Providers and agents.

(supertag "Provider"
  (doc "A program that agents run on. Its command and environment are stored in the config file.")
  (natural-key "name")
  (field "name" (type "text") (required #t))
  (field "kind" (type "text"))
  (field "concurrency" (type "number"))
  (field "paused" (type "longtext"))                        ; the reason for the pause, which ends at `due`
  (field "due" (type "date") (index #t)))

(action "resume-provider"
  (on due "Provider")
  (on manual "Provider")
  (effect (set! "paused" nil)
          (set! "due" nil)))

(supertag "Agent"
  (doc "A provider with instructions and limits. Defined by a note in Errand/Agents, or implicitly by the provider.")
  (natural-key "key")
  (field "key" (type "text") (required #t))                 ; the normalized name
  (field "name" (type "text") (required #t))
  (field "path" (type "text"))
  (field "provider" (type "text") (required #t))
  (field "instructions" (type "longtext"))
  (field "model" (type "text"))
  (field "read" (type "text") (multi #t))
  (field "write" (type "text") (multi #t))
  (field "web" (type "bool"))
  (field "context" (type "text") (multi #t))
  (field "timeout" (type "number"))
  (field "max_attempts" (type "number"))
  (field "handler" (type "bool"))                           ; true for an extension handler, which notes cannot reference
  (field "enabled" (type "bool"))
  (field "schedule" (type "text"))
  (field "due" (type "date") (index #t))                    ; the next scheduled run
  (field "watch" (type "text") (multi #t))
  (field "settle" (type "number"))
  (field "watching_since" (type "date") (index #t))
  (field "auto_approve" (type "text") (multi #t))
  (field "max_runs_per_day" (type "number"))
  (field "max_tokens_per_day" (type "number"))
  (field "max_cost_per_day" (type "number"))
  (field "scheduled_work" (type "ref") (of "WorkItem"))
  (field "watch_work" (type "ref") (of "WorkItem"))
  (field "last_success" (type "date")))

(supertag "Extension"
  (doc "A user module in the config directory, with the kernels, handlers and providers that it exports.")
  (natural-key "file")
  (field "file" (type "text") (required #t))
  (field "stamp" (type "text"))
  (field "kernels" (type "blob"))
  (field "handlers" (type "text") (multi #t))
  (field "providers" (type "text") (multi #t))
  (field "problem" (type "longtext")))
