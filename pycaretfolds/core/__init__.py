"""What every layer needs: errors, argument checks, input tables, printing and compilation."""
