"""The bridge: it polls the projects and serves their panels."""
