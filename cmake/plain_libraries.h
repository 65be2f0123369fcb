// The libraries were built without sanitizers. Their headers must not learn of one, or they would
// lay their types out in another way.
#pragma GCC system_header
#undef __SANITIZE_ADDRESS__
#undef __SANITIZE_THREAD__
#undef __has_feature
