// The model has none of HIP's own groups. This keeps an installed HIP's header from being found.
