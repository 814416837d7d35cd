"""The networks. Each takes BGR pictures from 0 to 255, as (batch, 3, rows, columns)."""
