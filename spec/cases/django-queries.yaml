# yaml-language-server: $schema=../../schemas/cases.schema.json
# For each React query, a string of the same kind from Django. The answers come from a scan of the repo at run time.
- {id: get_queryset, query: get_queryset, kind: common-identifier}
- {id: ValidationError, query: ValidationError, kind: common-identifier}
- {id: ForeignKey, query: ForeignKey, kind: camelcase-identifier}
- {id: HttpResponse, query: HttpResponse, kind: camelcase-identifier}
- {id: Field, query: Field, kind: substring-identifier}
- {id: Mixin, query: Mixin, kind: substring-identifier}
- {id: Cache, query: Cache, kind: substring-identifier}
- {id: BaseHandler, query: BaseHandler, kind: rare-camelcase}
- {id: can_rollback_ddl, query: can_rollback_ddl, kind: rare-flag}
- {id: ModelAdmin, query: ModelAdmin, kind: camelcase-identifier}
- {id: transaction, query: transaction, kind: lowercase-word}
- {id: return, query: return, kind: lang-keyword}
- {id: set, query: set, kind: short-trigram-exact}
- {id: ASGIStaticFilesHandler, query: ASGIStaticFilesHandler, kind: rare-camelcase}
- {id: xyzzy_django_does_not_exist, query: xyzzy_django_does_not_exist, kind: negative}
