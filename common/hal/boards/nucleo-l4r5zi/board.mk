PART := stm32l4r5
FLASHER := openocd
SERIAL := probe
TX_PIN := PG7
RX_PIN := PG8
