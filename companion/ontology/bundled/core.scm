; Rule definitions, the vault index and mirror state.

(supertag "RuleSource"
  (doc "The last successfully loaded text of one rule file or rule note.")
  (natural-key "file")
  (field "file" (type "text") (required #t))
  (field "text" (type "longtext"))
  (field "trusted" (type "bool") (index #t))
  (field "problem" (type "longtext")))

(supertag "Definition"
  (field "name" (type "text") (required #t) (index #t))
  (field "origin" (type "ref") (of "RuleSource") (required #t))
  (field "source" (type "longtext")))

(supertag "SupertagDefinition" (extends "Definition"))
(supertag "MachineDefinition" (extends "Definition"))
(supertag "ActionDefinition" (extends "Definition"))

(supertag "Note"
  (doc "A file or folder of the vault. The node id is stable across renames.")
  (natural-key "path")
  (field "path" (type "text") (required #t))
  (field "kind" (type "text") (required #t))                ; note, attachment, folder, unreadable, or errand (a generated note outside Errand/)
  (field "errand_id" (type "text") (index #t))
  (field "name" (type "text") (index #t))                   ; the normalized link name
  (field "aliases" (type "text") (multi #t))
  (field "tags" (type "text") (multi #t) (index #t))        ; normalized, without the #
  (field "privacy_tags" (type "text") (multi #t))           ; tags, plus any text that might be a tag
  (field "former_paths" (type "text") (multi #t) (index #t))  ; before renames; kept while the private list matches them
  (field "former_referrer_paths" (type "text") (multi #t))  ; of the notes that used to refer to this attachment
  (field "former_referrer_tags" (type "text") (multi #t))
  (field "checkpoint" (type "number"))                      ; the newest Note id when this private folder was last checked
  (field "links" (type "text") (multi #t))                  ; unresolved link targets
  (field "link_names" (type "text") (multi #t) (index #t))  ; the normalized name of each target
  (field "embeds" (type "text") (multi #t))                 ; files referenced from HTML or a canvas
  (field "embed_names" (type "text") (multi #t) (index #t))
  (field "queries" (type "bool") (index #t))                ; true if it contains a search, Base, Dataview or Tasks block
  (field "modified" (type "date"))
  (field "stamp" (type "text"))                             ; the file signature (size, mtime and inode) at the last read
  (field "inode" (type "text") (index #t))                  ; inode and birth time, because inodes are reused
  (field "former_inode" (type "text") (index #t))           ; of the file that this one replaced
  (field "hash" (type "text") (index #t))
  (field "line_hashes" (type "text") (multi #t) (index #t)) ; of the longest lines, which identify an edited note
  (field "original" (type "ref") (of "Note"))               ; an older file that had this file's content
  (field "deleted_at" (type "date"))
  (field "missing" (type "bool")))

(supertag "MirrorWrite"
  (doc "The mirror's last write to a user note, which must not trigger a watch.")
  (natural-key "path_hash")
  (field "path_hash" (type "text") (required #t))           ; not the path, which must identify only the note's own node
  (field "hash" (type "text") (index #t))
  (field "source_hash" (type "text")))                      ; of the last content that the mirror did not write

(supertag "Revision"
  (doc "The content of a mirrored note at one errand_rev: the base for detecting user edits.")
  (field "of" (type "ref") (required #t))
  (field "number" (type "number") (required #t))
  (field "shown_state" (type "text"))
  (field "values" (type "blob"))
  (field "texts" (type "blob"))                             ; the rendered and recently saved body fields, for merging edits from two devices
  (field "edited_at" (type "date"))                         ; the mtime of the file that last changed a value
  (field "signature" (type "text"))                         ; a hash of the generated content
  (field "generated" (type "longtext"))
  (field "checkbox_offsets" (type "blob"))                  ; the offset of each change's checkbox, for detecting unsafe merges
  (field "offered" (type "text") (multi #t))
  (field "spent" (type "text") (multi #t)))

(supertag "Companion"
  (doc "The vault lock: identifies the process that mirrors notes and applies proposals.")
  (natural-key "name")
  (field "name" (type "text") (required #t))
  (field "store_id" (type "text"))
  (field "process" (type "text"))
  (field "service_process" (type "text"))                   ; set by a service; clearing it stops that service
  (field "term" (type "number"))                            ; incremented when the lock moves to another store, to detect a stale Home.md
  (field "started_at" (type "date")))
