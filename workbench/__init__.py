"""The engine of HIP Workbench. Front ends drive it through `workbench.port.Port`."""
