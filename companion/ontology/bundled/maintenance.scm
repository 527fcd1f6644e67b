; Setup, health checks and restore.

(supertag "SetUp"
  (doc "A completed step of errand init that must not be repeated.")
  (natural-key "step")
  (field "step" (type "text") (required #t)))

(supertag "Rewrite"
  (doc "A backup of a user note, kept while the mirror edits its properties in place.")
  (field "path" (type "text") (required #t))
  (field "before" (type "longtext")))

(supertag "Checkup"
  (doc "The latest results of errand doctor, run in a terminal or inside the service.")
  (natural-key "place")
  (field "place" (type "text") (required #t))
  (field "findings" (type "blob"))
  (field "at" (type "date")))

(action "hold-restored-work"
  (doc "Fails unfinished work after a restore, because it may have run since the backup. The user can retry it.")
  (on manual "WorkItem")
  (guard (in-state? "work" "queued" "running"))
  (effect (set! "error" "Held after a restore, because it may have run since the backup was made. Retry it to run it again.")
          (transition! "work" "failed")))

(action "restart-watch"
  (doc "Restarts a watch after a restore, because the backup lacks the notes handled since it was made.")
  (on manual "Agent")
  (guard (field "watching_since"))
  (effect (set! "watching_since" (now))
          (for-each (query "Sighting" (agent self))
            (set! "due" nil)
            (set! "ready_for" nil))))
