# yaml-language-server: $schema=../../schemas/cases.schema.json
# The search shootout's 15 strings, with its kinds. The answers come from a scan of the repo at run time.
- {id: useState, query: useState, kind: common-identifier}
- {id: useEffect, query: useEffect, kind: common-identifier}
- {id: forwardRef, query: forwardRef, kind: camelcase-identifier}
- {id: createElement, query: createElement, kind: camelcase-identifier}
- {id: Fiber, query: Fiber, kind: substring-identifier}
- {id: Lane, query: Lane, kind: substring-identifier}
- {id: Suspense, query: Suspense, kind: substring-identifier}
- {id: flushPassiveEffects, query: flushPassiveEffects, kind: rare-camelcase}
- {id: enableTransitionTracing, query: enableTransitionTracing, kind: rare-flag}
- {id: scheduleCallback, query: scheduleCallback, kind: camelcase-identifier}
- {id: concurrent, query: concurrent, kind: lowercase-word}
- {id: function, query: function, kind: lang-keyword}
- {id: set, query: set, kind: short-trigram-exact}
- {id: ReactDOMRoot, query: ReactDOMRoot, kind: rare-camelcase}
- {id: xyzzy_react_does_not_exist, query: xyzzy_react_does_not_exist, kind: negative}
