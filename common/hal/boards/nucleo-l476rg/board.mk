PART := stm32l476
SERIAL := probe
TX_PIN := PA2
RX_PIN := PA3
