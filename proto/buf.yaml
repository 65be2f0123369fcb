version: v2
lint:
  use:
    - STANDARD
    - COMMENT_ENUM
    - COMMENT_FIELD
    - COMMENT_MESSAGE
    - COMMENT_RPC
    - COMMENT_SERVICE
  except:
    - SERVICE_SUFFIX
  ignore: [grpc]
  # Substrait's own documentation describes these.
  ignore_only:
    COMMENT_ENUM: [sextant/substrait]
    COMMENT_FIELD: [sextant/substrait]
    COMMENT_MESSAGE: [sextant/substrait]
    ENUM_NO_ALLOW_ALIAS: [sextant/substrait]
breaking:
  use:
    - FILE
  # Without this option no Go stubs could be generated.
  except:
    - FILE_SAME_GO_PACKAGE
